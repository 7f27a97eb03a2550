option(IOSAGE_WITH_ARROW "Build iosage-parquet if Apache Arrow is found" ON)
option(IOSAGE_WITH_MPI "Build iosage-workload if an MPI is found" ON)
option(IOSAGE_REMEMBER_MPI "Prefer the build's MPI library and launcher to those that are loaded at run time" ON)

find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(ZLIB REQUIRED)

# Debian's libdeflate has no CMake package.
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)
add_library(libdeflate INTERFACE IMPORTED)
target_include_directories(libdeflate INTERFACE ${LIBDEFLATE_INCLUDE_DIR})
target_link_libraries(libdeflate INTERFACE ${LIBDEFLATE_LIBRARY})

# Only date's header is used. Its CMake package would bring the system's locales into the names of months.
find_path(DATE_INCLUDE_DIR date/date.h REQUIRED)
add_library(date_header INTERFACE IMPORTED)
target_include_directories(date_header INTERFACE ${DATE_INCLUDE_DIR})
target_compile_definitions(date_header INTERFACE ONLY_C_LOCALE=1)

# Linked statically where there is an archive, so that no run pays for loading it.
function(iosage_find_small name header)
    string(TOUPPER ${name} upper)
    find_path(${upper}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${upper}_LIBRARY NAMES lib${name}.a ${name} NAMES_PER_DIR REQUIRED)
    add_library(lib${name} INTERFACE IMPORTED)
    target_include_directories(lib${name} INTERFACE ${${upper}_INCLUDE_DIR})
    target_link_libraries(lib${name} INTERFACE ${${upper}_LIBRARY})
endfunction()

iosage_find_small(pugixml pugixml.hpp)
iosage_find_small(utf8proc utf8proc.h)
iosage_find_small(yaml yaml.h)

# Notes that `targets` use a library. If scripts/setup put it below the source folder, which may go away after an
# install, they take it along: see Install.cmake.
function(iosage_note_library path targets)
    cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${path}" is_private)
    set(is_private ${is_private} PARENT_SCOPE)
    if(is_private)
        set_property(GLOBAL APPEND PROPERTY IOSAGE_PRIVATE_LIBRARIES ${path})
        cmake_path(GET path PARENT_PATH folder)
        foreach(target ${targets})
            set_property(GLOBAL PROPERTY IOSAGE_LIBRARY_FOLDER_OF_${target} ${folder})
        endforeach()
    endif()
endfunction()

# A library that base/shared_library.h opens on demand: the target gives its headers, and the name to open first as
# the macro IOSAGE_<NAME>_LIBRARY, but does not link it.
function(iosage_find_on_demand name header)
    string(TOUPPER ${name} upper)
    find_path(${upper}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${upper}_LIBRARY ${name} REQUIRED)
    add_library(${name}_on_demand INTERFACE IMPORTED)
    target_include_directories(${name}_on_demand INTERFACE ${${upper}_INCLUDE_DIR})
    set(library ${${upper}_LIBRARY})
    set_property(GLOBAL APPEND PROPERTY IOSAGE_ON_DEMAND_LIBRARIES ${library})
    iosage_note_library(${library} "iosage;iosage-node;iosage-guard;iosage-serve;iosage-workload;iosage-content")
    if(is_private)
        # The program's search path leads to it, before an install and after.
        cmake_path(GET library FILENAME library)
    endif()
    target_compile_definitions(${name}_on_demand INTERFACE IOSAGE_${upper}_LIBRARY="${library}")
endfunction()

iosage_find_on_demand(archive archive.h)
iosage_find_on_demand(curl curl/curl.h)
iosage_find_on_demand(dw elfutils/libdwfl.h)
iosage_find_on_demand(icuuc unicode/ucnv.h)
iosage_find_on_demand(isal isa-l/igzip_lib.h)
iosage_find_on_demand(nettle nettle/sha2.h)
iosage_find_on_demand(sqlite3 sqlite3.h)
iosage_find_on_demand(xgboost xgboost/c_api.h)

# Debian's cpp-httplib is a library and a header; conda-forge's is a header alone.
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB QUIET IMPORTED_TARGET cpp-httplib)
add_library(httplib INTERFACE)
target_include_directories(httplib SYSTEM INTERFACE ${HTTPLIB_INCLUDE_DIR})
target_link_libraries(httplib INTERFACE Threads::Threads $<TARGET_NAME_IF_EXISTS:PkgConfig::HTTPLIB>)

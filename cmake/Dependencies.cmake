find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(ZLIB REQUIRED)

# Debian's libdeflate has no CMake package.
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)
add_library(libdeflate INTERFACE IMPORTED)
target_include_directories(libdeflate INTERFACE ${LIBDEFLATE_INCLUDE_DIR})
target_link_libraries(libdeflate INTERFACE ${LIBDEFLATE_LIBRARY})

# A library that base/shared_library.h opens on demand: the target gives its headers, and its path as
# the macro IOSAGE_<NAME>_LIBRARY, but does not link it.
function(iosage_find_on_demand name header)
    string(TOUPPER ${name} upper)
    find_path(${upper}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${upper}_LIBRARY ${name} REQUIRED)
    add_library(${name}_on_demand INTERFACE IMPORTED)
    target_include_directories(${name}_on_demand INTERFACE ${${upper}_INCLUDE_DIR})
    target_compile_definitions(${name}_on_demand INTERFACE IOSAGE_${upper}_LIBRARY="${${upper}_LIBRARY}")
endfunction()

iosage_find_on_demand(archive archive.h)
iosage_find_on_demand(curl curl/curl.h)
iosage_find_on_demand(dw elfutils/libdwfl.h)
iosage_find_on_demand(isal isa-l/igzip_lib.h)
iosage_find_on_demand(sqlite3 sqlite3.h)
iosage_find_on_demand(xgboost xgboost/c_api.h)

# Debian's cpp-httplib is a library and a header; conda-forge's is a header alone.
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB QUIET IMPORTED_TARGET cpp-httplib)
add_library(httplib INTERFACE)
target_include_directories(httplib SYSTEM INTERFACE ${HTTPLIB_INCLUDE_DIR})
target_link_libraries(httplib INTERFACE Threads::Threads $<TARGET_NAME_IF_EXISTS:PkgConfig::HTTPLIB>)

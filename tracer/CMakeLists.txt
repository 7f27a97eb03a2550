# The library lives inside other people's programs, so it uses no C++ runtime and no sanitizer. Its thread-local
# variables are allocated with the thread, as a signal handler may be the first to use one.
iosage_without_sanitizers()
set_directory_properties(PROPERTIES COMPILE_DEFINITIONS "")
add_compile_options(-O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables
                    -ftls-model=initial-exec -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# What iosage itself and the guard share with the library.
set(shared executable.cpp lane.cpp objects.cpp pool.cpp shield.cpp trace_file.cpp)
add_library(iosage_tracer_core STATIC ${shared})
target_include_directories(iosage_tracer_core INTERFACE ${PROJECT_SOURCE_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${shared})
add_library(iosage_trace SHARED ${sources})
target_include_directories(iosage_trace PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# It links nothing but libc. Before glibc 2.34, libdl or libpthread would bring symbols that the program lacks.
target_link_libraries(iosage_trace PRIVATE iosage_tracer_core ${CMAKE_CURRENT_SOURCE_DIR}/library.ld)
# The unwinder is a private copy, and all binding happens at the start, where no signal handler runs.
target_link_options(iosage_trace PRIVATE -static-libgcc -static-libstdc++ LINKER:--as-needed,--exclude-libs,ALL,-z,now,-z,defs
                                         LINKER:--wrap=_Unwind_Find_FDE)
set_target_properties(iosage_trace PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)

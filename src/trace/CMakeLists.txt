iosage_for_other_programs()
# Thread-local variables are allocated with the thread, as a signal handler may be the first to use one.
add_compile_options(-ftls-model=initial-exec)

# What iosage itself and the guard share with the library.
set(shared executable lane objects pool shield spool trace_file)
list(TRANSFORM shared REPLACE ".+" "preload/\\0.cpp")
add_library(iosage_trace_core STATIC ${shared})
target_include_directories(iosage_trace_core PUBLIC ${PROJECT_SOURCE_DIR}/src)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} preload/*.cpp)
list(REMOVE_ITEM sources ${shared})
iosage_preloaded_library(iosage_trace ${sources})
# It links nothing but libc. Before glibc 2.34, libdl or libpthread would bring symbols that the program lacks.
target_link_libraries(iosage_trace PRIVATE iosage_trace_core ${CMAKE_CURRENT_SOURCE_DIR}/preload/library.ld)
target_link_options(iosage_trace PRIVATE LINKER:--wrap=_Unwind_Find_FDE)

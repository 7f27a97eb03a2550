# Like the tracer, the guard's library lives inside other people's programs.
iosage_without_sanitizers()
set_directory_properties(PROPERTIES COMPILE_DEFINITIONS "")
add_compile_options(-O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables
                    -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# What the library shares with iosage and its helper.
file(GLOB shared CONFIGURE_DEPENDS *.cpp)
add_library(iosage_guard_core STATIC ${shared})
target_link_libraries(iosage_guard_core PUBLIC iosage_tracer_core)

file(GLOB sources CONFIGURE_DEPENDS preload/*.cpp)
add_library(iosage_guard SHARED ${sources})
target_link_libraries(iosage_guard PRIVATE iosage_guard_core)
# Before glibc 2.34 shm_open and sem_open are in these, which a plug-in may load where we cannot see them.
target_link_libraries(iosage_guard PRIVATE -Wl,--push-state,--no-as-needed,-lrt,-lpthread,--pop-state)
target_link_options(iosage_guard PRIVATE -static-libgcc -static-libstdc++ LINKER:--as-needed,--exclude-libs,ALL,-z,now,-z,defs)
set_target_properties(iosage_guard PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)

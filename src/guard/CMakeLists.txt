iosage_for_other_programs()

# What the library shares with iosage and its helper.
file(GLOB shared CONFIGURE_DEPENDS check/*.cpp)
add_library(iosage_guard_core STATIC ${shared})
target_link_libraries(iosage_guard_core PUBLIC iosage_trace_core)

file(GLOB sources CONFIGURE_DEPENDS preload/*.cpp)
iosage_preloaded_library(iosage_guard ${sources})
target_link_libraries(iosage_guard PRIVATE iosage_guard_core)
# Before glibc 2.34 shm_open and sem_open are in these, which a plug-in may load where we cannot see them.
target_link_libraries(iosage_guard PRIVATE -Wl,--push-state,--no-as-needed,-lrt,-lpthread,--pop-state)

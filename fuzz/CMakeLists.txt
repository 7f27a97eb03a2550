# The tests link the targets too, to replay the finds with any compiler.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(iosage_fuzzing STATIC ${sources})
target_include_directories(iosage_fuzzing PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(iosage_fuzzing
    PUBLIC iosage_advise iosage_explore iosage_export iosage_fleet iosage_forecast iosage_search iosage_sweep
           iosage_validate iosage_workflow
    PRIVATE libdeflate)
set_source_files_properties(samples.cpp PROPERTIES COMPILE_DEFINITIONS IOSAGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(IOSAGE_BUILD_FUZZERS)
    # One program for all targets, which saves a large link for each.
    add_executable(iosage-fuzz entry_points.cpp)
    target_link_libraries(iosage-fuzz PRIVATE iosage_fuzzing)
    target_link_options(iosage-fuzz PRIVATE -fsanitize=fuzzer)
else()
    target_compile_options(iosage_fuzzing PRIVATE -O0)
endif()

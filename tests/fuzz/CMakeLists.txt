# The tests link the targets too, to replay the finds with any compiler.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/entry_points\\.cpp$")
add_library(iosage_fuzzing STATIC ${sources})
target_include_directories(iosage_fuzzing PUBLIC ${PROJECT_SOURCE_DIR}/tests)
iosage_compile_by_folder(iosage_fuzzing)
target_link_libraries(iosage_fuzzing PUBLIC iosage_export iosage_forecast iosage_train iosage_tune iosage_workflow
                                     PRIVATE libdeflate)
target_link_libraries(iosage_fuzzing PUBLIC iosage_places)

if(IOSAGE_BUILD_FUZZERS)
    # One program for all targets, which saves a large link for each.
    add_executable(iosage-fuzz entry_points.cpp)
    target_link_libraries(iosage-fuzz PRIVATE iosage_fuzzing)
    target_link_options(iosage-fuzz PRIVATE -fsanitize=fuzzer)
else()
    target_compile_options(iosage_fuzzing PRIVATE -O0)
    # Only for its compile commands, which the lint needs.
    add_library(iosage_fuzz_entry OBJECT EXCLUDE_FROM_ALL entry_points.cpp)
    target_link_libraries(iosage_fuzz_entry PRIVATE iosage_fuzzing)
endif()

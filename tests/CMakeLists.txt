find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Builders of logs and jobs, which the benchmarks use too.
add_library(iosage_builders STATIC support/job_builder.cpp support/log_builder.cpp)
target_include_directories(iosage_builders PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(iosage_builders PUBLIC iosage_formats PRIVATE ZLIB::ZLIB BZip2::BZip2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_builder\\.cpp$")
add_executable(iosage_tests ${sources})
target_link_libraries(iosage_tests PRIVATE iosage_report iosage_builders GTest::gmock GTest::gtest_main rapidcheck)
# Optimising tests takes longer than it saves.
target_compile_options(iosage_tests PRIVATE -O0 -Wno-conversion)
set_source_files_properties(support/files.cpp support/program.cpp PROPERTIES COMPILE_DEFINITIONS
    "IOSAGE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";IOSAGE_PROGRAM=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/iosage\"")
add_dependencies(iosage_tests iosage)
gtest_discover_tests(iosage_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

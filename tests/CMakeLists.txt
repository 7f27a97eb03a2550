find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Builders of logs and jobs, which the benchmarks use too.
add_library(iosage_builders STATIC support/fleet_builder.cpp support/fleet_log_builder.cpp
    support/fleet_workload_builder.cpp support/job_builder.cpp support/log_builder.cpp support/trace_builder.cpp)
target_include_directories(iosage_builders PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(iosage_builders PUBLIC iosage_formats PRIVATE ZLIB::ZLIB BZip2::BZip2)

file(GLOB scenario_sources CONFIGURE_DEPENDS scenarios/*.cpp)
add_executable(make_scenarios ${scenario_sources})
target_link_libraries(make_scenarios PRIVATE iosage_builders)
target_compile_options(make_scenarios PRIVATE -O0)

add_library(iosage_local_server STATIC support/local_server.cpp)
target_include_directories(iosage_local_server PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(iosage_local_server PRIVATE iosage_base httplib)
target_compile_options(iosage_local_server PRIVATE -O0)

if(NOT IOSAGE_BUILD_FUZZERS)
    add_subdirectory(../fuzz fuzz)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(_builder|/local_server)\\.cpp$")
list(REMOVE_ITEM sources ${scenario_sources})
add_executable(iosage_tests ${sources})
target_link_libraries(iosage_tests PRIVATE iosage_serve iosage_builders iosage_local_server GTest::gmock GTest::gtest_main rapidcheck)
target_link_libraries(iosage_tests PRIVATE iosage_fuzzing)
# Optimising tests takes longer than it saves.
target_compile_options(iosage_tests PRIVATE -O0 -Wno-conversion)
set_source_files_properties(support/files.cpp support/program.cpp PROPERTIES COMPILE_DEFINITIONS
    "IOSAGE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";IOSAGE_PROGRAM=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/iosage\"")
set_source_files_properties(tracer/tracing.cpp PROPERTIES COMPILE_DEFINITIONS IOSAGE_MPIEXEC="${IOSAGE_MPIEXEC}")
add_dependencies(iosage_tests iosage)
gtest_discover_tests(iosage_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

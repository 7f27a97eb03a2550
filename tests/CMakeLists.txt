set(IOSAGE_TEST_FOLDERS "" CACHE STRING "Build only the tests of these folders of tests/, such as explore;support/llm")

# Only this file differs between checkouts, so ccache shares all others.
file(CONFIGURE OUTPUT places.cpp CONTENT [[
#include "common/places.h"
const char* const iosage::testing::source_folder = "@PROJECT_SOURCE_DIR@";
const char* const iosage::testing::built_program = "@CMAKE_RUNTIME_OUTPUT_DIRECTORY@/iosage";
const char* const iosage::testing::built_mpiexec = "@IOSAGE_MPIEXEC@";
]] @ONLY)
add_library(iosage_places STATIC ${CMAKE_CURRENT_BINARY_DIR}/places.cpp)
target_include_directories(iosage_places PUBLIC .)

add_subdirectory(fuzz)
if(NOT IOSAGE_BUILD_TESTS)
    return()
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Builders of logs and jobs, which the benchmarks use too.
file(GLOB builders CONFIGURE_DEPENDS common/*_builder.cpp)
add_library(iosage_builders STATIC ${builders})
iosage_compile_by_folder(iosage_builders)
target_include_directories(iosage_builders PUBLIC .)
target_link_libraries(iosage_builders PUBLIC iosage_formats PRIVATE ZLIB::ZLIB BZip2::BZip2)

# Optimising the rest takes longer than it saves.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS scenarios/*.cpp)
add_executable(make_scenarios ${sources})
iosage_compile_by_folder(make_scenarios)
target_link_libraries(make_scenarios PRIVATE iosage_builders)

add_library(iosage_local_server STATIC common/local_server.cpp)
target_include_directories(iosage_local_server PRIVATE .)
target_link_libraries(iosage_local_server PRIVATE iosage_base httplib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^(scenarios|fuzz)/|(_builder|/local_server)\\.cpp$")
if(IOSAGE_TEST_FOLDERS)
    set(others ${sources})
    list(JOIN IOSAGE_TEST_FOLDERS "|" folders)
    list(FILTER others INCLUDE REGEX "/.*_test\\.cpp$")
    list(FILTER others EXCLUDE REGEX "^(${folders})/")
    list(REMOVE_ITEM sources ${others})
endif()
add_executable(iosage_tests ${sources})
iosage_compile_by_folder(iosage_tests)
target_link_libraries(iosage_tests PRIVATE iosage_builders iosage_fuzzing iosage_local_server GTest::gmock
                                           GTest::gtest_main rapidcheck)
target_compile_options(iosage_tests PRIVATE -Wno-conversion -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_dependencies(iosage_tests iosage)

# These suites run whole jobs, start MPI, train, or wait for time-outs. All others have the label "quick".
set(slow_suites Budget Builds/TracedC DarshanReference EqualWork ExploreRanks FioProperty FleetCluster FleetScan Guard
    Guarding Invisible Libraries/EachMpi BothFormats/LlmOption PaperRecipe Pipeline Probe Run Simulation SmallDisks
    Starts/TracedPython Sweep TracedMpi Tune UnderAMemoryCap Validate ValidatePatch)
list(TRANSFORM slow_suites APPEND ".*")
list(JOIN slow_suites ":" slow)
set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
gtest_discover_tests(iosage_tests ${discovery} TEST_FILTER "${slow}" PROPERTIES LABELS slow)
gtest_discover_tests(iosage_tests ${discovery} TEST_FILTER "-${slow}" PROPERTIES LABELS quick)

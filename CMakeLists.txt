cmake_minimum_required(VERSION 3.22)
project(iosage VERSION 0.1.0 DESCRIPTION "Diagnoses the I/O of HPC jobs" LANGUAGES CXX)

option(IOSAGE_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(IOSAGE_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
option(IOSAGE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

# For the rest of the calling folder.
function(iosage_without_sanitizers)
    foreach(property COMPILE_OPTIONS LINK_OPTIONS)
        get_directory_property(options ${property})
        list(FILTER options EXCLUDE REGEX "sanitize")
        set_directory_properties(PROPERTIES ${property} "${options}")
    endforeach()
endfunction()

add_subdirectory(tracer)
add_subdirectory(workloads)
add_subdirectory(src)

if(IOSAGE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()

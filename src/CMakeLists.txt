add_subdirectory(trace)
add_subdirectory(guard)
add_subdirectory(helpers/workloads)

# The Python module holds the same libraries as the program. Hidden symbols keep their calls direct.
if(NOT IOSAGE_SANITIZE)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    set(CMAKE_CXX_VISIBILITY_PRESET hidden)
    set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
endif()
# A program that needs one function of a unit leaves the others out.
set(lean_link OFF)
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT IOSAGE_SANITIZE)
    set(lean_link ON)
    add_compile_options(-ffunction-sections -fdata-sections)
    add_link_options(LINKER:--gc-sections)
endif()

# One library per folder. Each may use only those that it names and theirs, which keeps dependencies pointing one way.
# tests/layers_test.cpp holds the includes to that.
function(iosage_library folder)
    cmake_parse_arguments(ARG "" "" "USES;PRIVATE" ${ARGN})
    cmake_path(GET folder FILENAME name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    list(TRANSFORM ARG_USES PREPEND iosage_)
    add_library(iosage_${name} STATIC ${sources})
    iosage_compile_by_folder(iosage_${name})
    target_include_directories(iosage_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(iosage_${name} PUBLIC fmt::fmt tsl::robin_map ${ARG_USES} PRIVATE ${ARG_PRIVATE})
endfunction()

iosage_library(base PRIVATE libdeflate ZLIB::ZLIB BZip2::BZip2 Threads::Threads nlohmann_json::nlohmann_json
                            tomlplusplus::tomlplusplus isal_on_demand archive_on_demand ${CMAKE_DL_LIBS}
                            date_header libutf8proc icuuc_on_demand nettle_on_demand dw_on_demand)
iosage_library(core USES base)

iosage_library(support/http USES base PRIVATE curl_on_demand)
iosage_library(support/llm USES http)
iosage_library(support/sqlite USES base PRIVATE sqlite3_on_demand)
iosage_library(support/mpi USES base PRIVATE ${CMAKE_DL_LIBS})
iosage_library(support/ml USES base PRIVATE xgboost_on_demand)
iosage_library(support/jobfiles USES base PRIVATE libpugixml libyaml)
iosage_library(support/syntax USES base)

# The part of the sweep's program that needs no MPI, which the probe uses.
set(workload_sources data_steps libc_file small_files step)
list(TRANSFORM workload_sources REPLACE ".+" "helpers/workloads/\\0.cpp")
add_library(iosage_workloads STATIC ${workload_sources})

iosage_library(render USES sqlite)
iosage_library(trace/launch USES base trace_core)
iosage_library(trace/sampler USES launch PRIVATE dw_on_demand)
iosage_library(guard/sandbox USES launch jobfiles guard_core PRIVATE Threads::Threads)
iosage_library(formats USES core trace_core PRIVATE nlohmann_json::nlohmann_json)
iosage_library(detect USES core ml render)

iosage_library(advise USES detect formats jobfiles llm syntax)
iosage_library(export USES formats http render PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
iosage_library(forecast USES formats ml render)
iosage_library(explore USES advise mpi PRIVATE libdeflate)
iosage_library(diagnose USES explore launch PRIVATE iosage_workloads dw_on_demand)

iosage_library(workflow USES diagnose PRIVATE nlohmann_json::nlohmann_json)
iosage_library(fleet USES diagnose PRIVATE Threads::Threads)
iosage_library(tune USES diagnose sandbox PRIVATE libdeflate)
iosage_library(train USES fleet launch)
iosage_library(cli USES export forecast workflow tune train PRIVATE CLI11::CLI11)

# GCC stops inlining once a unit has grown by 40%, which in these large units cost the scanners up to a tenth.
foreach(library iosage_formats iosage_jobfiles)
    target_compile_options(${library} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
endforeach()
target_compile_definitions(iosage_mpi PRIVATE IOSAGE_MPI_LIBRARY="${IOSAGE_MPI_LIBRARY}")
target_compile_definitions(iosage_train PRIVATE IOSAGE_MPIEXEC="${IOSAGE_MPIEXEC}")
target_compile_definitions(iosage_cli PRIVATE IOSAGE_VERSION="${PROJECT_VERSION}")
set(IOSAGE_MPIEXEC ${IOSAGE_MPIEXEC} PARENT_SCOPE)

# Defines `function`, declared in `header`, which returns the text files below `folder`.
function(iosage_embed library folder header function)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
    string(MAKE_C_IDENTIFIER ${function} name)
    add_custom_command(
        OUTPUT ${name}.cpp
        COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DHEADER=${header} -DFUNCTION=${function}
                -DOUTPUT=${name}.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        COMMENT "Embedding ${folder}/")
    target_sources(iosage_${library} PRIVATE ${name}.cpp)
    set_source_files_properties(${name}.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

iosage_embed(base knowledge base/embedded.h base::embedded_files)
iosage_embed(syntax src/support/syntax/python support/syntax/python_parser.h syntax::python_scripts)
iosage_embed(detect src/helpers/workloads detect/card.h detect::workload_sources)
iosage_embed(render src/render/html/page render/html/assets.h html::html_assets)
iosage_embed(explore src/explore/report/page explore/report/html_report.h explore::report_scripts)
iosage_embed(fleet src/fleet/serve/page fleet/serve/dashboard.h serve::dashboard_assets)

add_executable(iosage cli/main.cpp)
target_link_libraries(iosage PRIVATE iosage_cli)
add_subdirectory(helpers/parquet)

# A program that iosage starts.
function(iosage_part name main)
    add_executable(${name} ${main})
    target_link_libraries(${name} PRIVATE ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)
    add_dependencies(iosage ${name})
endfunction()

# These start beside each of a job's programs, so they link our archives without the shared libraries behind them.
function(iosage_lean_part name main)
    list(TRANSFORM ARGN PREPEND iosage_ OUTPUT_VARIABLE libraries)
    if(lean_link)
        list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>")
    endif()
    iosage_part(${name} ${main} ${libraries} fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
    target_include_directories(${name} PRIVATE .)
endfunction()

iosage_lean_part(iosage-node trace/launch/main.cpp sampler launch base trace_core)
target_link_libraries(iosage-node PRIVATE libutf8proc)
iosage_lean_part(iosage-guard guard/sandbox/main.cpp sandbox launch jobfiles base guard_core trace_core)
target_link_libraries(iosage-guard PRIVATE libutf8proc)
iosage_part(iosage-serve cli/serve/main.cpp iosage_cli httplib)
add_subdirectory(helpers/content)

add_dependencies(iosage iosage_trace iosage_guard)
if(TARGET iosage-workload)
    add_dependencies(iosage iosage-workload)
endif()

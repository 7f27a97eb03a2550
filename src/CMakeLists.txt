# The Python module holds the same libraries as the program. Hidden symbols keep their calls direct.
if(NOT IOSAGE_SANITIZE)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    set(CMAKE_CXX_VISIBILITY_PRESET hidden)
    set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
endif()

# One library per folder. Each may use only those that it names and theirs, which keeps dependencies pointing one way.
# tests/layers_test.cpp holds the includes to that.
function(iosage_library name)
    cmake_parse_arguments(ARG "" "" "USES;PRIVATE" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    list(TRANSFORM ARG_USES PREPEND iosage_)
    add_library(iosage_${name} STATIC ${sources})
    target_include_directories(iosage_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(iosage_${name} PUBLIC fmt::fmt ${ARG_USES} PRIVATE ${ARG_PRIVATE})
endfunction()

iosage_library(base PRIVATE libdeflate ZLIB::ZLIB BZip2::BZip2 Threads::Threads nlohmann_json::nlohmann_json
                            tomlplusplus::tomlplusplus isal_on_demand archive_on_demand ${CMAKE_DL_LIBS})
iosage_library(model USES base)
iosage_library(summarise USES model)
iosage_library(formats USES summarise PRIVATE iosage_tracer_core)
iosage_library(record USES base tracer_core)
iosage_library(process USES record PRIVATE libdeflate)
iosage_library(store USES base PRIVATE sqlite3_on_demand)
iosage_library(ranks USES base PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(iosage_ranks PRIVATE IOSAGE_MPI_LIBRARY="${IOSAGE_MPI_LIBRARY}")
iosage_library(ml USES base PRIVATE xgboost_on_demand)
iosage_library(jobfiles USES base)
iosage_library(sandbox USES record jobfiles guard_core PRIVATE Threads::Threads)
iosage_library(net USES base PRIVATE curl_on_demand)
iosage_library(llm USES net)
iosage_library(detect USES model ml)
iosage_library(explore USES summarise detect PRIVATE libdeflate)
iosage_library(train USES detect)
iosage_library(validate USES detect)
iosage_library(advise USES detect jobfiles llm)
iosage_library(fleet USES train store)
iosage_library(workflow USES summarise train llm PRIVATE nlohmann_json::nlohmann_json)
iosage_library(export USES formats)
iosage_library(search USES net PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
iosage_library(forecast USES summarise train)
iosage_library(sweep USES train record)
target_compile_definitions(iosage_sweep PRIVATE IOSAGE_MPIEXEC="${IOSAGE_MPIEXEC}")
iosage_library(app USES sweep advise explore validate process sandbox fleet workflow forecast export search ranks PRIVATE dw_on_demand)
iosage_library(report USES app)
iosage_library(serve USES report PRIVATE Threads::Threads)
iosage_library(cli USES report PRIVATE CLI11::CLI11)
target_compile_definitions(iosage_cli PRIVATE IOSAGE_VERSION="${PROJECT_VERSION}")

# Defines `function`, declared in `header`, which returns the text files below `folder`.
function(iosage_embed library folder header function)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
    add_custom_command(
        OUTPUT ${function}.cpp
        COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DHEADER=${header} -DFUNCTION=${function}
                -DOUTPUT=${function}.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        COMMENT "Embedding ${folder}/")
    target_sources(iosage_${library} PRIVATE ${function}.cpp)
    set_source_files_properties(${function}.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

iosage_embed(base knowledge base/embedded.h embedded_files)
iosage_embed(detect workloads detect/inducing_calls.h workload_sources)
iosage_embed(report src/report/html/page report/html/assets.h html_assets)
iosage_embed(serve src/serve/page serve/page.h dashboard_assets)

add_executable(iosage cli/main.cpp)
target_link_libraries(iosage PRIVATE iosage_cli)
add_subdirectory(parquet_helper)

add_executable(iosage-node record/main.cpp)
target_link_libraries(iosage-node PRIVATE iosage_record)
set_target_properties(iosage-node PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)

add_executable(iosage-guard sandbox/main.cpp)
target_link_libraries(iosage-guard PRIVATE iosage_sandbox)
set_target_properties(iosage-guard PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)

add_executable(iosage-serve serve/main.cpp)
target_link_libraries(iosage-serve PRIVATE iosage_serve iosage_cli httplib)
set_target_properties(iosage-serve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)

add_dependencies(iosage iosage-node iosage-serve iosage_trace iosage-guard iosage_guard)
if(TARGET iosage-workload)
    add_dependencies(iosage iosage-workload)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 3 CONFIG REQUIRED HINTS ${pybind11_folder})

# These know nothing of Python, so they cannot touch it while the GIL is released.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/module\\.cpp$")
add_library(iosage_bindings STATIC EXCLUDE_FROM_ALL ${sources})
iosage_compile_by_folder(iosage_bindings)
target_include_directories(iosage_bindings PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(iosage_bindings PUBLIC iosage_export iosage_fleet iosage_workflow PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(iosage_bindings PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                 VISIBILITY_INLINES_HIDDEN ON)

# Only pip builds it. Another build wants just its compile commands, for the lint.
pybind11_add_module(iosage_python MODULE NO_EXTRAS EXCLUDE_FROM_ALL module.cpp)
target_compile_definitions(iosage_python PRIVATE IOSAGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(iosage_python PRIVATE iosage_bindings)
# No symbol of ours may meet another module's.
target_link_options(iosage_python PRIVATE LINKER:--as-needed,--exclude-libs,ALL)
get_property(library_folder GLOBAL PROPERTY IOSAGE_LIBRARY_FOLDER_OF_iosage)
set_target_properties(iosage_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH "${library_folder}"
                                               INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
    install(TARGETS iosage_python DESTINATION ${SKBUILD_PLATLIB_DIR}/iosage COMPONENT python)
endif()

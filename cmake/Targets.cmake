# Compiles each folder of `target` as one unit, so that its headers are read and its templates built once.
function(iosage_compile_by_folder target)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
        cmake_path(GET path PARENT_PATH folder)
        file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${IOSAGE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# For the rest of the calling folder.
function(iosage_without_sanitizers)
    foreach(property COMPILE_OPTIONS LINK_OPTIONS)
        get_directory_property(options ${property})
        list(FILTER options EXCLUDE REGEX "sanitize")
        set_directory_properties(PROPERTIES ${property} "${options}")
    endforeach()
endfunction()

# The rest of the calling folder lives inside other people's programs, so it uses no C++ runtime and no sanitizer.
macro(iosage_for_other_programs)
    iosage_without_sanitizers()
    set_directory_properties(PROPERTIES COMPILE_DEFINITIONS "")
    add_compile_options(-O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables
                        -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    set(CMAKE_CXX_VISIBILITY_PRESET hidden)
    set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
endmacro()

function(iosage_preloaded_library name)
    add_library(${name} SHARED ${ARGN})
    # The unwinder is a private copy, and all binding happens at the start, where no signal handler runs.
    target_link_options(${name} PRIVATE -static-libgcc -static-libstdc++
                                        LINKER:--as-needed,--exclude-libs,ALL,-z,now,-z,defs)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/iosage)
endfunction()

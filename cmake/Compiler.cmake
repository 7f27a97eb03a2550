if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
    message(FATAL_ERROR "IOSage needs GCC 12 or later. Set CXX to a newer compiler, or run: make demo IOSAGE_SETUP=conda")
endif()

find_program(IOSAGE_CCACHE ccache)
if(IOSAGE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # With relative paths, one checkout reuses what another compiled.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${IOSAGE_CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 warns falsely about std::string and std::optional (its bugs 105329 and 80635).
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    # GCC clears and copies a few hundred bytes with "rep" instructions, whose start-up dominated per-file work.
    add_compile_options(-mstringop-strategy=libcall)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND IOSAGE_UNITY)
    # It takes each source file of a unit for a header.
    add_compile_options(-Wno-subobject-linkage)
endif()
if(IOSAGE_WARNINGS_AS_ERRORS)
    add_compile_options(-Werror)
endif()

if(IOSAGE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()

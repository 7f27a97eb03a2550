# The man pages and the completions come from the commands' own declarations, so they cannot go stale.
add_executable(iosage-manual completions.cpp main.cpp man_pages.cpp words.cpp)
target_link_libraries(iosage-manual PRIVATE iosage_cli)
target_compile_options(iosage-manual PRIVATE -O0)
set_target_properties(iosage-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(scripts ${PROJECT_SOURCE_DIR}/packaging/completions)
set(last_page ${PROJECT_BINARY_DIR}/share/man/man1/iosage.1)
add_custom_command(
    OUTPUT ${last_page}
    COMMAND iosage-manual ${scripts} ${PROJECT_BINARY_DIR}/share
    DEPENDS iosage-manual ${scripts}/iosage.bash ${scripts}/iosage.fish ${scripts}/iosage.zsh
    COMMENT "Writing the man pages and completions"
    VERBATIM)
add_custom_target(iosage_manual DEPENDS ${last_page})
add_dependencies(iosage iosage_manual)

add_executable(zprof_manual main.c man_page.c completion.c)
target_link_libraries(zprof_manual PRIVATE zprof_viewer)
set_target_properties(zprof_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(folders man/man1 bash-completion/completions zsh/site-functions)
set(files man/man1/zprof.1 bash-completion/completions/zprof zsh/site-functions/_zprof)
list(TRANSFORM folders PREPEND ${PROJECT_BINARY_DIR}/share/)
list(TRANSFORM files PREPEND ${PROJECT_BINARY_DIR}/share/)
add_custom_command(OUTPUT ${files} DEPENDS zprof_manual VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${folders}
                   COMMAND zprof_manual ${files})
add_custom_target(zprof_manual_files ALL DEPENDS ${files})

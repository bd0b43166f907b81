# cmake --install and CPack. Every part finds the others from its own place, so the folders' names
# are fixed, and the tree can be moved.

include(CMakePackageConfigHelpers)

set(lib ${PROJECT_BINARY_DIR}/lib)
install(TARGETS zprof zprof_agent ecoprof RUNTIME DESTINATION bin LIBRARY DESTINATION lib
        ARCHIVE DESTINATION lib)
install(TARGETS zprof_finish RUNTIME DESTINATION lib/zprof)
install(FILES ${lib}/libzprof.a ${lib}/libzprof.link DESTINATION lib)
install(FILES runtime/include/zprof.h format/include/ecoprof.h DESTINATION include)
install(FILES format/ecoprof.proto DESTINATION share/zprof)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
# Debian's zsh looks in site-functions only under /usr/local.
install(FILES ${PROJECT_BINARY_DIR}/share/zsh/site-functions/_zprof
        DESTINATION share/zsh/vendor-completions)
install(FILES README.md DESTINATION share/doc/zprof)
install(FILES LICENSE DESTINATION share/doc/zprof RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/zprof)

if(ZPROF_PLUGINS)
  foreach(major IN LISTS ZPROF_PLUGIN_VERSIONS)
    install(TARGETS zprof_plugin_${major} LIBRARY DESTINATION lib)
  endforeach()
  # For -fpass-plugin=zprof.so by that bare name. ldconfig looks only at files named lib*, and
  # lists each under its SONAME.
  install(FILES $<TARGET_FILE:zprof_plugin> DESTINATION lib RENAME libzprof-plugin.so)
  install(CODE [[
    set(link "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/zprof.so")
    file(CREATE_LINK libzprof-plugin.so "${link}" SYMBOLIC)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/lib/zprof.so")
    if("$ENV{DESTDIR}" STREQUAL "" AND CMAKE_INSTALL_PREFIX MATCHES "^/usr/local/?$")
      execute_process(COMMAND /sbin/ldconfig)
    endif()
  ]])
endif()

set(package ${PROJECT_BINARY_DIR}/package)
write_basic_package_version_file(${package}/zprofConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/package/zprofConfig.cmake cmake/package/zprofProfile.cmake
              cmake/package/output_note.c.in ${package}/zprofConfigVersion.cmake
        DESTINATION lib/cmake/zprof)
foreach(name zprof ecoprof)
  configure_file(cmake/package/${name}.pc.in ${package}/${name}.pc @ONLY)
  install(FILES ${package}/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The zprof authors")
set(CPACK_PACKAGE_DESCRIPTION
    "One compiler flag makes a program report its time, allocations, leaks and copies.")
set(CPACK_STRIP_FILES bin/zprof lib/zprof/zprof-finish)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
list(TRANSFORM ZPROF_PLUGIN_VERSIONS PREPEND clang- OUTPUT_VARIABLE compilers)
list(JOIN compilers " | " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, libclang1, libdebuginfod1 | libdebuginfod1t64")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libc6-dbg, lldb-19")
include(CPack)

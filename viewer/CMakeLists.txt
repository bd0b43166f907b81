# The zprof command, and zprof-finish. All but their main functions is a library, which the unit
# tests link too.

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER viewer_sources EXCLUDE REGEX "^(main.c|finish_main.c|manual/)")

# If a part is built, its switch is defined as a macro. Otherwise its one source is left out.
add_library(zprof_optional_parts INTERFACE)
macro(optional_part switch part package library header source)
  option(${switch} "Build ${part} if ${package} is installed" ON)
  find_path(${switch}_INCLUDE_DIR ${header})
  find_library(${switch}_LIBRARY ${library})
  if(${switch} AND ${switch}_INCLUDE_DIR AND ${switch}_LIBRARY)
    target_compile_definitions(zprof_optional_parts INTERFACE ${switch})
    target_link_libraries(zprof_optional_parts INTERFACE ${${switch}_LIBRARY})
    set_property(SOURCE ${source} PROPERTY INCLUDE_DIRECTORIES ${${switch}_INCLUDE_DIR})
  else()
    message(STATUS "Leaving out ${part}, which needs ${package}")
    list(REMOVE_ITEM viewer_sources ${source})
  endif()
endmacro()
optional_part(ZPROF_SERVER "the server of zprof ui" libmicrohttpd microhttpd microhttpd.h
              web/server/http.c)
optional_part(ZPROF_SCREEN "the screen of zprof top" ncurses ncursesw curses.h live/top/screen.c)
optional_part(ZPROF_EDITOR "line editing in zprof console" libedit edit editline/readline.h
              console/editor.c)

# libclang is loaded only when --patch runs, so only its headers are needed here.
option(ZPROF_PATCH "Build zprof view --patch if libclang's headers are installed" ON)
file(GLOB llvm_include_folders /usr/lib/llvm-*/include)
find_path(ZPROF_PATCH_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_include_folders})
if(ZPROF_PATCH AND ZPROF_PATCH_INCLUDE_DIR)
  set_property(SOURCE patch/patch.c PROPERTY COMPILE_DEFINITIONS ZPROF_PATCH)
  file(GLOB clang_sources patch/clang/*.c)
  if(NOT ZPROF_PATCH_INCLUDE_DIR IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
    set_property(SOURCE ${clang_sources} PROPERTY COMPILE_OPTIONS -isystem${ZPROF_PATCH_INCLUDE_DIR})
  endif()
else()
  message(STATUS "Leaving out zprof view --patch, which needs libclang")
  list(FILTER viewer_sources EXCLUDE REGEX "^patch/clang/")
endif()

macro(embed_folder name folder)
  file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${folder}/*.js ${folder}/*.css)
  add_custom_command(OUTPUT ${name}.c DEPENDS ${embedded} assets/embed.cmake VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/${folder}
                             -DNAME=${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/assets/embed.cmake)
  list(APPEND viewer_sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endmacro()
embed_folder(zp_assets web/page)
embed_folder(zp_flamegraph_assets export/flamegraph)

set(pprof ${CMAKE_CURRENT_BINARY_DIR}/pprof.pb-c)
add_custom_command(OUTPUT ${pprof}.c ${pprof}.h DEPENDS export/pprof.proto VERBATIM
                   COMMAND ${PROTOC_C} --c_out=${CMAKE_CURRENT_BINARY_DIR} pprof.proto
                   WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/export)
list(APPEND viewer_sources ${pprof}.c)

add_library(zprof_viewer STATIC ${viewer_sources})
target_include_directories(zprof_viewer PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(zprof_viewer SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(zprof_viewer PUBLIC ecoprof zprof_containers zprof_writer zprof_abi
                      zprof_optional_parts json-c z m)

add_subdirectory(manual)

add_executable(zprof_finish finish_main.c)
set_target_properties(zprof_finish PROPERTIES OUTPUT_NAME zprof-finish
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/zprof)
target_link_options(zprof_finish PRIVATE LINKER:--as-needed)
target_link_libraries(zprof_finish PRIVATE zprof_viewer)

add_executable(zprof main.c)
target_link_libraries(zprof PRIVATE zprof_viewer)
add_dependencies(zprof zprof_finish)

# `ccache zprof cc` hashes only this file's date and size, so a new plugin must change them.
foreach(major IN LISTS ZPROF_PLUGIN_VERSIONS)
  add_dependencies(zprof zprof_plugin_${major})
  set_property(TARGET zprof APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:zprof_plugin_${major}>)
endforeach()

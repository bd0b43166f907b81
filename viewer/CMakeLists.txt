# The zprof command. All but main.c is a library, which the unit tests link too.

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM viewer_sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
list(FILTER viewer_sources EXCLUDE REGEX "/viewer/manual/[^/]*$")

# These libraries are loaded when they are needed, so only their headers are needed here. Without
# one, <source>_missing.c takes the place of <source>.c.
macro(optional_part switch part library header source)
  find_path(${switch}_INCLUDE_DIR ${header})
  option(${switch} "Build ${part} if ${library} is installed" ON)
  if(${switch} AND ${switch}_INCLUDE_DIR)
    list(REMOVE_ITEM viewer_sources ${CMAKE_CURRENT_SOURCE_DIR}/${source}_missing.c)
    set_property(SOURCE ${source}.c PROPERTY INCLUDE_DIRECTORIES ${${switch}_INCLUDE_DIR})
  else()
    message(STATUS "Leaving out ${part}, which needs ${library}")
    list(REMOVE_ITEM viewer_sources ${CMAKE_CURRENT_SOURCE_DIR}/${source}.c)
  endif()
endmacro()
optional_part(ZPROF_SERVER "the server of zprof ui" libmicrohttpd microhttpd.h web/server/http)
optional_part(ZPROF_SCREEN "the screen of zprof top" ncurses curses.h live/top/screen)
optional_part(ZPROF_EDITOR "line editing in zprof console" libedit editline/readline.h
              console/editor)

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
                      json-c z m)

add_subdirectory(manual)

add_executable(zprof main.c)
# Every profiled program waits for this command to start, so it loads no library needlessly.
target_link_options(zprof PRIVATE LINKER:--as-needed)
target_link_libraries(zprof PRIVATE zprof_viewer)

# `ccache zprof cc` hashes only this file's date and size, so a new plugin must change them.
foreach(major IN LISTS ZPROF_PLUGIN_VERSIONS)
  add_dependencies(zprof zprof_plugin_${major})
  set_property(TARGET zprof APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:zprof_plugin_${major}>)
endforeach()

# The zprof command. All but main.c is a library, which the unit tests link too.

file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM viewer_sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)

add_library(zprof_viewer STATIC ${viewer_sources})
target_include_directories(zprof_viewer PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(zprof_viewer PUBLIC ecoprof zprof_containers zprof_abi json-c m)

add_executable(zprof main.c)
# Every profiled program waits for this command to start, so it loads no library needlessly.
target_link_options(zprof PRIVATE LINKER:--as-needed)
target_link_libraries(zprof PRIVATE zprof_viewer)

cmake_minimum_required(VERSION 3.22)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

project(zprof VERSION 0.1.0 DESCRIPTION "A profiler for C and C++" LANGUAGES C CXX ASM)

include(cmake/Settings.cmake)

if(ZPROF_AGENT_ONLY)
  add_subdirectory(runtime/agent)
  # Beside the agent of the machine that compiles, where `zprof cc --target` looks for it.
  set(folder lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
  install(TARGETS zprof_agent LIBRARY DESTINATION ${folder})
  install(FILES ${PROJECT_BINARY_DIR}/lib/libzprof.a ${PROJECT_BINARY_DIR}/lib/libzprof.link
          DESTINATION ${folder})
  return()
endif()

add_subdirectory(format)
add_subdirectory(runtime/demangle)
if(ZPROF_PLUGINS)
  add_subdirectory(pass)
endif()
add_subdirectory(runtime/agent)
add_subdirectory(runtime/writer)
add_subdirectory(viewer)
add_subdirectory(tests)

include(cmake/Install.cmake)

cmake_minimum_required(VERSION 3.22)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

project(zprof VERSION 0.1.0 DESCRIPTION "A profiler for C and C++" LANGUAGES C CXX ASM)

include(cmake/Settings.cmake)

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

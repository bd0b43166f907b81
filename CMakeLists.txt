cmake_minimum_required(VERSION 3.22)
project(zprof VERSION 0.1.0 DESCRIPTION "A profiler for C and C++" LANGUAGES C CXX ASM)

include(cmake/Settings.cmake)

foreach(room format pass runtime/agent runtime/writer viewer tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${room}/CMakeLists.txt)
    add_subdirectory(${room})
  endif()
endforeach()

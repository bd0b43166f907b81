# What a project gets from FetchContent or add_subdirectory: zprof_profile(TARGET). zprof is built
# as a project of its own, so the user's flags cannot reach it, and only once a target is profiled.

include(ExternalProject)
include(${CMAKE_CURRENT_LIST_DIR}/package/zprofProfile.cmake)

set(ZPROF_CMAKE_ARGS "" CACHE STRING "More arguments for configuring zprof itself")
set_property(GLOBAL PROPERTY ZPROF_PREFIX "${CMAKE_BINARY_DIR}/zprof")
set_property(GLOBAL PROPERTY ZPROF_HEADERS "${CMAKE_CURRENT_SOURCE_DIR}/runtime/include")

function(zprof_provide target clang_version)
  if(NOT TARGET zprof_tools)
    string(REGEX MATCH "^[0-9]+" major ${clang_version})
    get_property(prefix GLOBAL PROPERTY ZPROF_PREFIX)
    ExternalProject_Add(zprof_tools
      SOURCE_DIR "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/.."
      BINARY_DIR "${prefix}"
      CMAKE_ARGS -DZPROF_TESTS=OFF -DZPROF_CLANG_VERSIONS=${major} -DCMAKE_C_FLAGS=
                 -DCMAKE_CXX_FLAGS= ${ZPROF_CMAKE_ARGS}
      INSTALL_COMMAND ""
      BUILD_ALWAYS ON)
  endif()
  add_dependencies(${target} zprof_tools)
endfunction()

# find_package(zprof) gives zprof_profile(TARGET), the command zprof::zprof, and the library
# zprof::ecoprof. Paths start from this file, so the installed tree can be moved.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

get_filename_component(zprof_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(zprof_PREFIX "${zprof_PREFIX}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY ZPROF_PREFIX "${zprof_PREFIX}")
set_property(GLOBAL PROPERTY ZPROF_HEADERS "${zprof_PREFIX}/include")
include("${CMAKE_CURRENT_LIST_DIR}/zprofProfile.cmake")

if(NOT TARGET zprof::zprof)
  add_executable(zprof::zprof IMPORTED)
  set_property(TARGET zprof::zprof PROPERTY IMPORTED_LOCATION "${zprof_PREFIX}/bin/zprof")
  add_library(zprof::ecoprof STATIC IMPORTED)
  set_target_properties(zprof::ecoprof PROPERTIES
    IMPORTED_LOCATION "${zprof_PREFIX}/lib/libecoprof.a"
    INTERFACE_INCLUDE_DIRECTORIES "${zprof_PREFIX}/include"
    INTERFACE_LINK_LIBRARIES "protobuf-c;z")
endif()

cmake_policy(POP)

find_package(ZLIB REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)
find_library(PROTOBUF_C_LIBRARY protobuf-c REQUIRED)

set(wire ${CMAKE_CURRENT_BINARY_DIR}/ecoprof.pb-c)
add_custom_command(
  OUTPUT ${wire}.c ${wire}.h
  COMMAND ${PROTOC_C} --c_out=${CMAKE_CURRENT_BINARY_DIR} ecoprof.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ecoprof.proto
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c containers/*.c files/*.c heap/*.c tables/*.c)
add_library(ecoprof STATIC ${sources} ${wire}.c)
set_target_properties(ecoprof PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(ecoprof PUBLIC include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(ecoprof SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ecoprof PUBLIC ${PROTOBUF_C_LIBRARY} ZLIB::ZLIB)
configure_file(include/ecoprof.h ${PROJECT_BINARY_DIR}/include/ecoprof.h COPYONLY)

# Gives the writer and the viewer the headers in the subfolders, none installed.
add_library(zprof_containers INTERFACE)
target_include_directories(zprof_containers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(zprof_containers INTERFACE ecoprof)

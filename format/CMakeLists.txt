# zprof_containers: the arrays and hash tables that the writer and the viewer share with the format.
file(GLOB container_sources CONFIGURE_DEPENDS containers/*.c)
add_library(zprof_containers INTERFACE)
target_include_directories(zprof_containers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(zprof_containers INTERFACE ecoprof)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ecoprof STATIC ${sources} ${container_sources})
target_include_directories(ecoprof PUBLIC include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
configure_file(include/ecoprof.h ${PROJECT_BINARY_DIR}/include/ecoprof.h COPYONLY)

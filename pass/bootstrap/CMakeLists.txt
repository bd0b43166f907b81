# The bootstrap becomes a flat image of machine code, which the plugins carry as data. It has flags
# of its own, since nothing that the rest of the build asks for (a sanitizer, say) may reach it.

set(image ${CMAKE_CURRENT_BINARY_DIR}/bootstrap.bin)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB headers CONFIGURE_DEPENDS *.h ${PROJECT_SOURCE_DIR}/runtime/abi/*.h)
set(sources ${here}/start.c ${here}/relaunch.c ${here}/freestanding.c)

add_custom_command(
  OUTPUT ${image}
  COMMAND ${CMAKE_C_COMPILER} -std=gnu11 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/runtime -Os -fPIE
          -ffreestanding -fno-stack-protector -fno-jump-tables -fno-asynchronous-unwind-tables
          -ffunction-sections -fvisibility=hidden -nostdlib -static -Wl,--build-id=none
          -Wl,-T,${here}/image.ld ${sources} -o bootstrap.elf
  COMMAND ${CMAKE_OBJCOPY} -O binary -j .text bootstrap.elf ${image}
  DEPENDS ${sources} ${headers} image.ld
  COMMENT "Building the bootstrap's image"
  VERBATIM)

add_library(zprof_bootstrap_image STATIC image.S)
target_compile_definitions(zprof_bootstrap_image PRIVATE IMAGE_FILE="${image}")
set_source_files_properties(image.S PROPERTIES OBJECT_DEPENDS ${image})

# Never linked: it puts the sources under the project's warnings and in compile_commands.json.
add_library(zprof_bootstrap_checked OBJECT ${sources})
target_link_libraries(zprof_bootstrap_checked PRIVATE zprof_abi)

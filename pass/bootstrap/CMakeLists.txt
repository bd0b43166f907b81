# The bootstrap becomes a flat image of machine code, which the plugins carry as data. It has flags
# of its own, since nothing that the rest of the build asks for (a sanitizer, say) may reach it.

# Makes the library zprof_bootstrap_<processor>, whose image lies between the symbols
# zp_<processor>_bootstrap and zp_<processor>_bootstrap_end. `multiarch` names the processor's
# folder in /usr/lib, and `system_call` is the source that defines zp_system_call.
function(zprof_add_bootstrap processor multiarch system_call)
  set(library zprof_bootstrap_${processor})
  set(image ${CMAKE_CURRENT_BINARY_DIR}/bootstrap.bin)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB headers CONFIGURE_DEPENDS ${here}/*.h ${PROJECT_SOURCE_DIR}/runtime/abi/*.h)
  set(sources ${here}/start.c ${here}/relaunch.c ${here}/freestanding.c ${system_call})
  set(multiarch_definition ZP_MULTIARCH="${multiarch}")

  add_custom_command(
    OUTPUT ${image}
    COMMAND ${CMAKE_C_COMPILER} -std=gnu11 -D_GNU_SOURCE -D${multiarch_definition}
            -I${PROJECT_SOURCE_DIR}/runtime -I${PROJECT_SOURCE_DIR}/pass -Os -fPIE
            -ffreestanding -fno-stack-protector -fno-jump-tables -fno-asynchronous-unwind-tables
            -ffunction-sections -fvisibility=hidden -nostdlib -static -Wl,--build-id=none
            -Wl,-T,${here}/image.ld ${sources} -o bootstrap.elf
    COMMAND ${CMAKE_OBJCOPY} -O binary -j .text bootstrap.elf ${image}
    DEPENDS ${sources} ${headers} ${here}/image.ld
    COMMENT "Building the bootstrap's image for ${processor}"
    VERBATIM)

  add_library(${library} STATIC ${here}/image.S)
  target_compile_definitions(${library} PRIVATE IMAGE_FILE="${image}"
                             IMAGE_START=zp_${processor}_bootstrap
                             IMAGE_END=zp_${processor}_bootstrap_end)
  set_source_files_properties(${here}/image.S PROPERTIES OBJECT_DEPENDS ${image})

  # Never linked: it puts the sources under the project's warnings and in compile_commands.json.
  add_library(${library}_checked OBJECT ${sources})
  target_compile_definitions(${library}_checked PRIVATE ${multiarch_definition})
  target_link_libraries(${library}_checked PRIVATE zprof_abi)
endfunction()

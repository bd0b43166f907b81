# The bootstrap becomes a flat image of machine code, which the plugins carry as data. It has flags
# of its own, since nothing that the rest of the build asks for (a sanitizer, say) may reach it.

set(clang_names clang)
foreach(major IN LISTS ZPROF_CLANG_VERSIONS)
  list(APPEND clang_names clang-${major})
endforeach()
find_program(ZPROF_CLANG NAMES ${clang_names} DOC "A clang that runs on the build machine")
if(NOT ZPROF_CLANG)
  message(FATAL_ERROR "No clang was found, which builds the code that the plugins add for other "
                      "processors. Install clang, or name one with -DZPROF_CLANG=PATH.")
endif()

# Makes the library zprof_bootstrap_<processor>, whose image lies between the symbols
# zp_<processor>_bootstrap and zp_<processor>_bootstrap_end, and is a whole number of `unit_bytes`.
# The caller's bootstrap/ has the processor's sources, and further arguments are compiler flags.
function(zprof_add_bootstrap processor unit_bytes)
  set(library zprof_bootstrap_${processor})
  set(image ${CMAKE_CURRENT_BINARY_DIR}/bootstrap.bin)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(own ${CMAKE_CURRENT_SOURCE_DIR}/bootstrap)
  file(GLOB headers CONFIGURE_DEPENDS ${here}/*.h ${own}/*.h ${PROJECT_SOURCE_DIR}/runtime/abi/*.h)
  set(sources ${here}/start.c ${here}/relaunch.c ${here}/freestanding.c ${own}/system_call.c)
  set(multiarch_definition ZP_MULTIARCH="${processor}-linux-gnu")
  set(reading -std=gnu11 -ffreestanding -D_GNU_SOURCE -D${multiarch_definition}
              -I${PROJECT_SOURCE_DIR}/runtime -I${PROJECT_SOURCE_DIR}/pass -I${own})
  set(compiling -Os -fPIE -fno-stack-protector -fno-jump-tables -fno-asynchronous-unwind-tables
                -ffunction-sections -fvisibility=hidden ${ARGN})

  if(processor STREQUAL CMAKE_SYSTEM_PROCESSOR)
    set(commands
        COMMAND ${CMAKE_C_COMPILER} ${reading} ${compiling} -nostdlib -static -Wl,--build-id=none
                -Wl,-T,${here}/image.ld ${sources} -o bootstrap.elf
        COMMAND ${CMAKE_OBJCOPY} -O binary -j .text bootstrap.elf ${image})

    # Never linked: it puts the sources under the project's warnings and in compile_commands.json.
    add_library(${library}_checked OBJECT ${sources})
    target_compile_definitions(${library}_checked PRIVATE ${multiarch_definition})
    target_include_directories(${library}_checked PRIVATE ${own})
    target_link_libraries(${library}_checked PRIVATE zprof_abi)
  else()
    # There may be no headers and no linker for that processor. So the sources are read as one, with
    # the build machine's headers, and the assembler does the linking.
    list(TRANSFORM sources PREPEND --include= OUTPUT_VARIABLE includes)
    set(clang ${ZPROF_CLANG} --target=${processor}-linux-gnu)
    set(commands
        COMMAND ${ZPROF_CLANG} ${reading} ${includes} -E -x c /dev/null -o bootstrap.i
        COMMAND ${clang} -std=gnu11 -ffreestanding ${compiling} -fno-unwind-tables -fno-addrsig
                -S bootstrap.i -o bootstrap.s
        COMMAND sh ${here}/assemble.sh bootstrap.s ${image} ${CMAKE_OBJCOPY} ${clang})
  endif()
  add_custom_command(
    OUTPUT ${image} ${commands}
    DEPENDS ${sources} ${headers} ${here}/image.ld ${here}/assemble.sh
    COMMENT "Building the bootstrap's image for ${processor}"
    VERBATIM)

  add_library(${library} STATIC ${here}/image.S)
  target_compile_definitions(${library} PRIVATE IMAGE_FILE="${image}" IMAGE_UNIT=${unit_bytes}
                             IMAGE_START=zp_${processor}_bootstrap
                             IMAGE_END=zp_${processor}_bootstrap_end)
  set_source_files_properties(${here}/image.S PROPERTIES OBJECT_DEPENDS ${image})
endfunction()

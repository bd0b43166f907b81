# libzprof, in its two forms. Both share the core; the hooks are compiled for each.

set(arch arch/${CMAKE_SYSTEM_PROCESSOR})
if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${arch})
  message(FATAL_ERROR "zprof does not run on ${CMAKE_SYSTEM_PROCESSOR}; use perf and heaptrack")
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ${arch}/*.c ${arch}/*.S base/*.c libc/*.c
     core/*.c features/*.c lifecycle/*.c api/*.c)
list(FILTER core_sources EXCLUDE REGEX "/libc/symbols.c$")
file(GLOB shared_sources CONFIGURE_DEPENDS hooks/*.c hooks/shared/*.c libc/symbols.c)
file(GLOB static_sources CONFIGURE_DEPENDS hooks/*.c hooks/static/*.c)

# The agent relies on tail calls and on its frame pointers, and runs where libc's checks, the
# stack protector and sanitizers cannot, so these flags hold in every kind of build.
add_library(zprof_agent_options INTERFACE)
target_link_libraries(zprof_agent_options INTERFACE zprof_abi)
target_include_directories(zprof_agent_options INTERFACE . ${arch} arch/common ../include)
target_compile_options(zprof_agent_options INTERFACE
  -O2 -fno-omit-frame-pointer -fasynchronous-unwind-tables -fvisibility=hidden -fno-plt
  -fno-stack-protector -fno-sanitize=all -fno-lto -U_FORTIFY_SOURCE)

add_library(zprof_agent_core OBJECT ${core_sources})
target_link_libraries(zprof_agent_core PRIVATE zprof_agent_options)
set_source_files_properties(features/timeline/quick_calls.c PROPERTIES COMPILE_OPTIONS
  "-mgeneral-regs-only;-fomit-frame-pointer")

set_source_files_properties(base/strings.c ${arch}/strings.c PROPERTIES COMPILE_OPTIONS -ffreestanding)

# These hook names that a library may use for a function of its own, with more parameters. On
# aarch64 the registers of those are the first that gcc would use for its own work.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(argument_registers 0 1 2 3 4 5 6 7 8)
  list(TRANSFORM argument_registers PREPEND -ffixed-x)
  set_source_files_properties(hooks/polls.c hooks/sleeps.c hooks/sockets.c hooks/transfers.c
                              PROPERTIES COMPILE_OPTIONS "${argument_registers}")
  # An anchor saves instructions only where a function reads many variables.
  set_source_files_properties(hooks/shared/allocators.c PROPERTIES COMPILE_OPTIONS
                              -fno-section-anchors)
endif()

add_library(zprof_agent SHARED ${shared_sources} $<TARGET_OBJECTS:zprof_agent_core>)
target_link_libraries(zprof_agent PRIVATE zprof_agent_options)
target_link_options(zprof_agent PRIVATE -fno-sanitize=all
  LINKER:-z,now,-z,defs,-z,initfirst,-z,nodelete,-Bsymbolic-functions,--as-needed
  LINKER:--hash-style=gnu
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${arch}/versions.map)
set_target_properties(zprof_agent PROPERTIES OUTPUT_NAME zprof)

add_library(zprof_agent_wraps OBJECT ${static_sources})
target_link_libraries(zprof_agent_wraps PRIVATE zprof_agent_options)
target_compile_definitions(zprof_agent_wraps PRIVATE ZP_STATIC_AGENT)

set(lib ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(objects $<TARGET_OBJECTS:zprof_agent_core> $<TARGET_OBJECTS:zprof_agent_wraps>)
add_custom_command(
  OUTPUT ${lib}/libzprof.a ${lib}/libzprof.link
  COMMAND ${CMAKE_COMMAND} -E env LD=${CMAKE_LINKER} OBJCOPY=${CMAKE_OBJCOPY} AR=${CMAKE_AR}
          NM=${CMAKE_NM} sh ${CMAKE_CURRENT_SOURCE_DIR}/hooks/static/archive.sh ${lib} ${objects}
  DEPENDS zprof_agent_core zprof_agent_wraps ${objects} hooks/static/archive.sh hooks/static/text.ld
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(zprof_agent_static ALL DEPENDS ${lib}/libzprof.a)

# The parts that need no running agent, for unit tests and fuzzers.
file(GLOB code_readers ${arch}/cpu.c ${arch}/follow.c ${arch}/instruction.c ${arch}/returns.c)
add_library(zprof_agent_parts STATIC EXCLUDE_FROM_ALL
  base/memory.c base/system.c base/text.c core/unwind/eh_frame.c core/unwind/frame_program.c
  core/unwind/expression.c ${code_readers}
  features/heap/block_table.c features/heap/weights.c
  features/redaction/route.c features/redaction/sql.c
  features/servers/http.c)
target_link_libraries(zprof_agent_parts PUBLIC zprof_abi)
target_include_directories(zprof_agent_parts PUBLIC . ${arch} arch/common)

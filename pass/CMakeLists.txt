# lib/zprof-<major>.so for each clang that has its LLVM headers, and lib/zprof.so, which loads the
# one that fits the running compiler. None links LLVM: the compiler supplies the symbols.

set(ZPROF_CLANG_VERSIONS "14;15;16;17;18;19;20;21;22"
    CACHE STRING "The major versions of clang to build plugins for, where they are installed")

configure_file(${PROJECT_SOURCE_DIR}/runtime/include/zprof.h
               ${PROJECT_BINARY_DIR}/include/zprof.h COPYONLY)

include_directories(. ../format)
add_subdirectory(bootstrap)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ir/*.c source/*.c target/*.c effects/*.c steps/*.c)
list(APPEND sources host/host.c pipeline.c plugin.cpp ../format/containers/array.c
     ../format/containers/map.c)
set_source_files_properties(plugin.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0;-fno-rtti;-fno-exceptions")

set_source_files_properties(steps/startup.c PROPERTIES COMPILE_DEFINITIONS
                            ZP_HOST_MULTIARCH="${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")

# Every plugin can compile for each of these processors.
set(bootstraps "")
foreach(processor x86_64 aarch64)
  add_subdirectory(${processor})
  file(GLOB processor_sources CONFIGURE_DEPENDS ${processor}/*.c)
  list(APPEND sources ${processor_sources})
  list(APPEND bootstraps zprof_bootstrap_${processor})
endforeach()

# Sets `result` to the include folder of LLVM `major`, or to nothing. ZPROF_LLVM_<major>_HEADERS
# names that of an LLVM whose llvm-config is not at hand.
function(zprof_find_llvm_headers major result)
  set(${result} "${ZPROF_LLVM_${major}_HEADERS}" PARENT_SCOPE)
  if(ZPROF_LLVM_${major}_HEADERS)
    return()
  endif()
  foreach(tool llvm-config-${major} /usr/lib/llvm-${major}/bin/llvm-config llvm-config)
    execute_process(COMMAND ${tool} --version --includedir OUTPUT_VARIABLE answer ERROR_QUIET)
    if(answer MATCHES "^${major}\\.[^\n]*\n([^\n]+)")
      if(EXISTS ${CMAKE_MATCH_1}/llvm-c/Core.h)
        set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

function(zprof_add_plugin target name)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} CXX_STANDARD 17
                        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${target} PRIVATE zprof_abi ${CMAKE_DL_LIBS})
  # A plugin must load into the wrong compiler, whose symbols differ, to say that it is wrong.
  target_link_options(${target} PRIVATE -Wl,-z,lazy)
endfunction()

file(GLOB plugin_entry ${CMAKE_SYSTEM_PROCESSOR}/host/plugin_entry.*)
zprof_add_plugin(zprof_plugin zprof host/loader.c host/host.c ${plugin_entry})
target_link_options(zprof_plugin PRIVATE LINKER:-soname,zprof.so)
set(built "")
foreach(major IN LISTS ZPROF_CLANG_VERSIONS)
  zprof_find_llvm_headers(${major} headers)
  if(headers)
    zprof_add_plugin(zprof_plugin_${major} zprof-${major} ${sources})
    target_include_directories(zprof_plugin_${major} SYSTEM PRIVATE ${headers})
    target_link_libraries(zprof_plugin_${major} PRIVATE ${bootstraps} zprof_demangle)
    add_dependencies(zprof_plugin zprof_plugin_${major})
    list(APPEND built ${major})
  endif()
endforeach()

if(NOT built)
  message(FATAL_ERROR "No LLVM headers were found for clang ${ZPROF_CLANG_VERSIONS}. "
                      "Install llvm-dev, or put the llvm-config of your clang on PATH.")
endif()
message(STATUS "zprof plugins for clang: ${built}")
set(ZPROF_PLUGIN_VERSIONS ${built} CACHE INTERNAL "The major versions that have a plugin")

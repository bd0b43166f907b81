# zprof_profile(TARGET [BUILD OPTIONS...]) builds a target for profiling. An executable then writes
# <build>/profile/TARGET.ecoprof. With -DZPROF_PROFILE=OFF it only lets the target find zprof.h.
#
# Whoever includes this file sets the global properties ZPROF_PREFIX and ZPROF_HEADERS, and may
# define zprof_provide(TARGET CLANG_VERSION) to have zprof built first.

option(ZPROF_PROFILE "Profile the targets that zprof_profile names" ON)

# Sets `result` to the one of C and CXX that the project uses, after checking its compilers.
function(_zprof_language result)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX)$")
  foreach(language IN LISTS languages)
    if(NOT CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
      message(FATAL_ERROR
        "zprof_profile needs clang, but the ${language} compiler is ${CMAKE_${language}_COMPILER}. "
        "Configure a new build folder with CC=clang CXX=clang++, or give -DZPROF_PROFILE=OFF.")
    endif()
  endforeach()
  list(GET languages 0 first)
  set(${result} ${first} PARENT_SCOPE)
endfunction()

function(_zprof_set_output target language)
  set(output "${CMAKE_BINARY_DIR}/profile/${target}.ecoprof")
  string(REGEX REPLACE "([\\\\\"])" "\\\\\\1" ZPROF_OUTPUT_LITERAL "${output}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/zprof_output_${target}.c")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/output_note.c.in" "${source}" @ONLY)
  if(language STREQUAL "CXX")
    file(COPY_FILE "${source}" "${source}pp" ONLY_IF_DIFFERENT)
    set(source "${source}pp")
  endif()
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/profile")
  target_sources(${target} PRIVATE "${source}")
endfunction()

# The plugin reads its options from the environment.
function(_zprof_pass_options target)
  list(JOIN ARGN "' '" flags)
  foreach(language C CXX)
    get_target_property(launcher ${target} ${language}_COMPILER_LAUNCHER)
    if(NOT launcher)
      set(launcher "")
    endif()
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
                 "${CMAKE_COMMAND}" -E env "ZPROF_FLAGS='${flags}'" ${launcher})
  endforeach()
  # Clang ignores this flag. It makes the build and ccache notice a change of options.
  string(SHA1 digest "${flags}")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-frandom-seed=${digest}>")
endfunction()

function(zprof_profile target)
  get_property(headers GLOBAL PROPERTY ZPROF_HEADERS)
  target_include_directories(${target} SYSTEM PRIVATE "${headers}")
  if(NOT ZPROF_PROFILE)
    return()
  endif()

  _zprof_language(language)
  if(COMMAND zprof_provide)
    zprof_provide(${target} ${CMAKE_${language}_COMPILER_VERSION})
  endif()
  get_property(prefix GLOBAL PROPERTY ZPROF_PREFIX)
  # Debian 12's libdwarf misreads large DWARF 5 units.
  foreach(flag "-fpass-plugin=${prefix}/lib/zprof.so" -g -fdebug-default-version=4)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flag}>")
  endforeach()
  if(ARGN)
    _zprof_pass_options(${target} ${ARGN})
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    _zprof_set_output(${target} ${language})
  endif()
endfunction()

# What every room shares: the language level, warnings, and a build folder shaped like an install.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

option(ZPROF_PLUGINS "Build the compiler plugins, which need LLVM's headers" ON)
option(ZPROF_AGENT_ONLY "Build only libzprof, for a machine whose recordings another finishes" OFF)
option(ZPROF_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_EXTENSIONS OFF) # which also makes the standard explicit, for clang-tidy
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE ZPROF_VERSION="${PROJECT_VERSION}")
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes>")
if(ZPROF_WERROR)
  add_compile_options(-Werror)
endif()

# Gives `#include "abi/recording.h"`.
add_library(zprof_abi INTERFACE)
target_include_directories(zprof_abi INTERFACE ${PROJECT_SOURCE_DIR}/runtime)

enable_testing()

# Every test is found by its name: unit/*_test.c is a cmocka program, test_*.py is a pytest file,
# and each folder of programs/ is a group of programs with known answers.

option(ZPROF_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
if(NOT ZPROF_TESTS)
  return()
endif()

find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(STATUS "Leaving out the tests: cmocka is missing (./dev test installs it)")
  return()
endif()

# Debian's pytest belongs to Debian's Python, which need not be the first on PATH.
set(ZPROF_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pytest")

# What a test program may call, and the folders from which it includes private headers.
add_library(zprof_tested INTERFACE)
target_link_libraries(zprof_tested INTERFACE zprof_abi m)
target_include_directories(zprof_tested INTERFACE ${PROJECT_SOURCE_DIR})
foreach(library zprof_viewer zprof_writer ecoprof zprof_agent_parts)
  if(TARGET ${library})
    target_link_libraries(zprof_tested INTERFACE ${library})
    target_include_directories(zprof_tested INTERFACE
                               $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  endif()
endforeach()

# The other sources in unit/ are fixtures that any unit test may use.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
file(GLOB unit_fixtures CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_fixtures EXCLUDE REGEX "_test\\.c$")
if(unit_fixtures)
  add_library(zprof_fixtures STATIC ${unit_fixtures})
  target_link_libraries(zprof_fixtures PUBLIC zprof_tested ${CMOCKA_LIBRARY})
else()
  add_library(zprof_fixtures INTERFACE)
  target_link_libraries(zprof_fixtures INTERFACE zprof_tested ${CMOCKA_LIBRARY})
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(unit_tests)
foreach(source ${unit_tests})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE zprof_fixtures)
  add_dependencies(unit_tests ${name})
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES TIMEOUT 300)
endforeach()

# A fuzzer is a program only in the sanitized build, but it is always compiled, and so linted.
option(ZPROF_FUZZERS "Link the fuzzers with libFuzzer; needs clang" OFF)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzz.c)
add_custom_target(fuzzers)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  if(ZPROF_FUZZERS)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE zprof_fixtures)
  add_dependencies(fuzzers ${name})
endforeach()

file(GLOB_RECURSE pytest_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
# arm64/ is for a machine that must emulate it. Most of it is slow, and left to ./dev test arm64.
list(FILTER pytest_files EXCLUDE REGEX "^arm64/")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND pytest_files arm64/test_probes.py arm64/test_quick_part.py arm64/test_reading_code.py)
endif()
file(GLOB program_groups CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     programs/*/*.c programs/*/*.cpp)
list(TRANSFORM program_groups REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES program_groups)
# Each of these builds zprof again or fetches other programs, so only ./dev test thorough runs it.
set(thorough_files corpus/test_quick_part.py project/test_clang_18.py project/test_new_libdwarf.py)
foreach(path ${program_groups} ${pytest_files})
  set(condition "")
  if(path IN_LIST thorough_files)
    set(condition CONFIGURATIONS thorough)
  endif()
  add_test(NAME ${path} COMMAND ${ZPROF_PYTHON} -B -m pytest -q ${path} ${condition}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${path} PROPERTIES TIMEOUT 900
                       ENVIRONMENT "ZP_BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()

# A long test starts early, so that the run does not end with one core idle.
set_tests_properties(project/test_sanitized.py web/test_page.py PROPERTIES COST 100)

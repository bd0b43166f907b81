cmake_minimum_required(VERSION 3.22)
project(user C)

if(ZPROF_URL)
  include(FetchContent)
  FetchContent_Declare(zprof GIT_REPOSITORY ${ZPROF_URL} GIT_TAG ${ZPROF_COMMIT})
  FetchContent_MakeAvailable(zprof)
else()
  find_package(zprof 0.1 REQUIRED)
endif()

add_executable(app app.c)
target_compile_options(app PRIVATE -Wall -Wextra -Werror)
zprof_profile(app ${APP_OPTIONS})

add_executable(untouched app.c)
target_include_directories(untouched SYSTEM PRIVATE $<TARGET_PROPERTY:app,INCLUDE_DIRECTORIES>)

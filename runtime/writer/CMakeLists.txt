set(ZPROF_LIBDWARF_PREFIX "" CACHE PATH "Where libdwarf is installed, if not with the system")

# Not cached, so that a new prefix takes effect in an old build folder.
file(GLOB versioned_headers ${CMAKE_SYSROOT}/usr/include/libdwarf-*
     ${ZPROF_LIBDWARF_PREFIX}/include/libdwarf-*)
list(TRANSFORM versioned_headers REPLACE ".*/" "")
find_path(dwarf_headers libdwarf.h HINTS ${ZPROF_LIBDWARF_PREFIX}/include
          PATH_SUFFIXES ${versioned_headers} libdwarf NO_CACHE REQUIRED)
find_library(dwarf_library dwarf HINTS ${ZPROF_LIBDWARF_PREFIX}/lib
             PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE} NO_CACHE REQUIRED)
find_library(elf_library elf NO_CACHE REQUIRED)
find_library(iberty_library iberty NO_CACHE REQUIRED)
find_path(iberty_headers demangle.h PATH_SUFFIXES libiberty NO_CACHE REQUIRED)
find_library(lzma_library lzma NO_CACHE REQUIRED)
find_library(md5_library md NO_CACHE REQUIRED)
find_library(zstd_library zstd NO_CACHE REQUIRED)
find_package(ZLIB REQUIRED)

# The old libdwarf misreads large DWARF 5 units, so `zprof cc` then asks for DWARF 4.
file(STRINGS ${dwarf_headers}/libdwarf.h old_api REGEX "define[ \t]+DW_DLC_READ")
if(old_api)
  set(safe_dwarf_version 4)
else()
  set(safe_dwarf_version 5)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(x86_64|aarch64)/")
list(APPEND sources ${CMAKE_SYSTEM_PROCESSOR}/calls.c)
add_library(zprof_writer STATIC ${sources})
target_include_directories(zprof_writer PUBLIC include)
target_include_directories(zprof_writer SYSTEM PRIVATE ${dwarf_headers} ${iberty_headers})
target_compile_definitions(zprof_writer PUBLIC ZP_WRITER_DWARF_VERSION=${safe_dwarf_version})
target_link_libraries(zprof_writer PUBLIC ecoprof
                      PRIVATE zprof_abi zprof_containers zprof_demangle
                              ${dwarf_library} ${elf_library} ${iberty_library}
                              ${lzma_library} ${md5_library} ${zstd_library} ZLIB::ZLIB m)

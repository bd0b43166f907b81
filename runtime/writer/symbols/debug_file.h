/* Finds the separate file that holds a stripped binary's symbols and debug information. */
#ifndef ZP_WRITER_DEBUG_FILE_H
#define ZP_WRITER_DEBUG_FILE_H

#include "writer/base/elf_file.h"
#include "writer/base/pool.h"

char *zp_build_id_text(zp_pool *pool, zp_byte_view build_id);

/* Each returns NULL unless it finds a file of the very same build, where gdb would look. */
Elf *zp_debug_file_by_build_id(zp_pool *pool, zp_byte_view build_id, const char *binary_path);
Elf *zp_debug_file_by_link(zp_pool *pool, Elf *binary, const char *binary_path);

#endif

/* Finds the separate file that holds a stripped binary's symbols and debug information. */
#ifndef ZP_WRITER_DEBUG_FILE_H
#define ZP_WRITER_DEBUG_FILE_H

#include "writer/base/elf_file.h"
#include "writer/symbols/debug_search.h"

char *zp_build_id_text(zp_pool *pool, zp_byte_view build_id);

/* Its build id or, for what dwz makes under DWARF 5, the checksum that serves as one. */
zp_byte_view zp_debug_file_id(Elf *elf);
/* NULL unless the file has that id. */
Elf *zp_debug_file_open(const char *path, zp_byte_view id);

typedef struct {
    zp_pool *pool;
    zp_debug_search *search;
    const char *path; /* of the file that refers to the one sought; it becomes that one's */
    const char *root; /* a folder that stands for the process's own root, or NULL */
} zp_debug_lookup;

/* Each returns NULL unless it finds a file of the very same build, where gdb would look. */
Elf *zp_debug_file_by_build_id(zp_debug_lookup *from, zp_byte_view build_id);
Elf *zp_debug_file_by_link(zp_debug_lookup *from, Elf *binary);
/* The file to which dwz has moved a part of the debug information of `elf`. */
Elf *zp_debug_file_shared(zp_debug_lookup *from, Elf *elf);
/* The symbols that a stripped binary holds in its .gnu_debugdata section. */
Elf *zp_debug_file_embedded(Elf *binary);

#endif

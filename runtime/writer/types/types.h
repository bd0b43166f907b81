/* The types of a program's blocks and variables. Names come from the table of call sites that the
 * pass leaves in each binary, and are cheap. Layouts and variables need a walk of all the binary's
 * DWARF, which is put off until one of them is asked for. */
#ifndef ZP_WRITER_TYPES_H
#define ZP_WRITER_TYPES_H

#include "writer/stacks/conversion.h"
#include "writer/types/layout.h"

typedef struct {
    const char *name;        /* NULL if unknown */
    uint64_t element_bytes;  /* 0 if unknown */
    uint64_t header_bytes;   /* what wrappers keep in the block, before the object */
    unsigned wrapper_frames; /* at the path's leaf, which only pass the block on */
} zp_block_type;

/* The type of the blocks that `path` allocated. */
zp_block_type zp_type_of_path(zp_conversion *self, zp_path_id path);

/* Their layout, which starts at header_bytes; or NULL. For std::make_shared it is that of the whole
 * block, with the counts. */
const zp_layout *zp_layout_of_path(zp_conversion *self, zp_path_id path);

typedef struct {
    const char *name;        /* with its scopes */
    uint64_t offset_bytes;   /* of the address in it */
    const zp_layout *layout; /* NULL if only the symbol table knows it */
} zp_variable;

/* The variable at `address`, as linked, of the module whose record has that id. For a thread-local
 * one, `address` is the offset in the module's TLS block. */
bool zp_variable_at(zp_conversion *self, uint32_t module, uint64_t address, bool is_thread_local,
                    zp_variable *variable);

#endif

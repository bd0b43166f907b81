/* One opened binary, shared by the code that opens it and the code that resolves addresses. */
#ifndef ZP_WRITER_BINARY_H
#define ZP_WRITER_BINARY_H

#include "containers/map.h"
#include "writer/symbols/symbol_table.h"
#include "writer/symbols/symbolizer.h"

struct zp_binary {
    zp_pool pool;
    zp_binary_identity identity;
    zp_binary_status status;
    bool is_system;
    uint64_t libc_start; /* see zp_is_users_symbol; 0 until it is needed */
    Elf *elf, *debug_elf, *shared_elf, *embedded_elf; /* any may be NULL */
    zp_symbol_table symbols;
    zp_code_sections code;
    zp_debug_info *debug_info; /* or NULL */

    /* types/ sets both when a type is first asked for. */
    struct zp_binary_types *types;
    void (*free_types)(struct zp_binary_types *types);

    /* Each map gives 1 + an index of functions. */
    ZP_ARRAY(zp_function *) functions;
    zp_map by_declaration, by_address;

    zp_source_frames source_frames;
    ZP_ARRAY(zp_frame) frames;
};

#endif

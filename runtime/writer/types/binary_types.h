/* What is known of one binary's types. Each part is loaded when first needed. */
#ifndef ZP_WRITER_BINARY_TYPES_H
#define ZP_WRITER_BINARY_TYPES_H

#include "abi/type_sites.h"
#include "writer/types/types.h"

typedef struct {
    zp_type_site site;
    const char *name;
    bool is_ambiguous; /* modules disagree about it */
    bool has_layout;
    const zp_layout *layout;
} zp_typed_site;

/* The table's entry for the call that `frame` makes, or NULL. */
zp_typed_site *zp_binary_site(zp_binary *binary, const zp_frame *frame);

const zp_layout *zp_binary_layout(zp_binary *binary, const char *name, uint32_t line);

/* As zp_variable_at. */
bool zp_binary_variable(zp_binary *binary, uint64_t address, bool is_thread_local,
                        zp_variable *variable);

#endif

/* Reads a rule out of a loaded binary's .eh_frame_hdr and .eh_frame. It is safe on any bytes, needs
 * no memory but a little stack, and calls nothing. */
#ifndef ZP_AGENT_EH_FRAME_H
#define ZP_AGENT_EH_FRAME_H

#include "core/unwind/registers.h"
#include "core/unwind/rule.h"

typedef struct {
    const uint8_t *start, *end; /* nothing outside is read */
    const uint8_t *header;      /* .eh_frame_hdr, or NULL */
} zp_unwind_data;

/* Returns the rule in force at the instruction that holds `address`, with no module and no frame
 * mark. Unless it is ZP_RULE_MISSING, `*function` is where the code that it describes starts. */
zp_rule zp_eh_frame_rule(const zp_unwind_data *data, uintptr_t address, uintptr_t *function);

/* Turns `frame`, which is at `address`, into its caller's. Or returns false and leaves it. */
bool zp_eh_frame_unwind(const zp_unwind_data *data, uintptr_t address, zp_registers *frame);

#endif

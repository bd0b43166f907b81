/* The pass's support for aarch64. No other folder knows its instructions or registers.
 *
 * The agent's machine/probes.h has the registers of the stubs. Code that calls one gives up the
 * link register, which makes the compiler open a frame before it, even in a leaf function. */
#ifndef ZP_PASS_AARCH64_AARCH64_H
#define ZP_PASS_AARCH64_AARCH64_H

#include "target/target.h"

extern const zp_target zp_aarch64_target;

extern const zp_target_calls zp_aarch64_calls;
extern const zp_target_quick_calls zp_aarch64_quick_calls;
extern const zp_target_copies zp_aarch64_copies;

/* `bti c`, for any assembler. A function that is only called by name needs one too, since from
 * afar the linker reaches it by an indirect jump. */
#define ZP_AARCH64_LANDING_PAD "hint #34\n"

/* What a stub may change, beside the positions in x14 and x15. */
#define ZP_AARCH64_STUB_SCRATCH "~{x12},~{x13},~{x16},~{x17},~{lr},~{cc}"

/* These reach 4 GB, as the compiler's own references do. */
#define ZP_AARCH64_ADDRESS(into, symbol)                                                           \
    "adrp " into ", " symbol "\nadd " into ", " into ", :lo12:" symbol "\n"
#define ZP_AARCH64_LOAD(into, symbol)                                                              \
    "adrp " into ", " symbol "\nldr " into ", [" into ", :lo12:" symbol "]\n"
/* A format that loads from the table, at the offset that is its first argument. */
#define ZP_AARCH64_LOAD_FIELD(into) ZP_AARCH64_LOAD(into, ZP_TABLE_SYMBOL "+%1$zu")

/* The probes read these with no offset, or in pairs. */
static_assert(offsetof(zp_probe_table, calls.thread_offset) == 0, "first in the table");
static_assert(offsetof(zp_call_function, id) == 0, "first in a function");
static_assert(offsetof(zp_call_counters, calls) == 0, "first in the counters");
static_assert(offsetof(zp_call_thread, salt) == 8, "after the position");
static_assert(offsetof(zp_call_node, counters) == 8, "after the key");

#endif

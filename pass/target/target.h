/* What the pass needs from one processor: the machine instructions of its probes. The steps decide
 * where probes go and reach this table through `unit->target`, which the module's triple selects.
 * Supporting another processor takes a folder like x86_64/ and a row in pipeline.c.
 *
 * Until inlining is over, each probe is one piece of inline assembly, built at the builder's place.
 * It adds no block to the function, and the inliner sees one instruction at most, so inlining goes
 * as in a plain build. No sanitizer looks inside it. It reads the thread pointer afresh each time,
 * which a fiber that moves between threads depends on. While the binary's zp_probe_table is zero,
 * it does nothing. */
#ifndef ZP_PASS_TARGET_TARGET_H
#define ZP_PASS_TARGET_TARGET_H

#include "abi/allocators.h"
#include "abi/calls.h"
#include "ir/ir.h"

/* Two positions in the thread's call tree (abi/calls.h). */
typedef struct {
    LLVMValueRef caller, own;
} zp_positions;

/* The operands of an entry probe, all constants. */
typedef struct {
    LLVMValueRef constant, id, slot_offset, weight;
} zp_entry_probe;

/* The probes of abi/calls.h. */
typedef struct {
    /* `constant` is the module's copy of `function` and its text. */
    zp_positions (*enter)(zp_unit *unit, const zp_call_function *function, LLVMValueRef constant);
    void (*move)(zp_unit *unit, LLVMValueRef position);
    void (*move_to_root)(zp_unit *unit);
    /* Returns the thread's position. */
    LLVMValueRef (*locate)(zp_unit *unit);
    /* Adds the functions through which these probes reach the agent. Moves the builder. */
    void (*add_stubs)(zp_unit *unit);
    /* Whether `instruction` came from `enter`. Its value is then the pair of zp_positions. */
    bool (*read_entry)(LLVMValueRef instruction, zp_entry_probe *entry);
    /* The position, if `instruction` came from `move`; or NULL. */
    LLVMValueRef (*read_move)(LLVMValueRef instruction);
} zp_target_calls;

/* The child that a node has cached for a function. */
typedef struct {
    LLVMValueRef thread;
    zp_positions positions;
    LLVMValueRef has_missed; /* if true, the rest means nothing */
} zp_lookup;

/* The pieces from which steps/calls/tuning.c builds those probes again, after inlining. */
typedef struct {
    /* Returns the table's thread_offset, or its light_thread_offset. */
    LLVMValueRef (*find_thread)(zp_unit *unit, bool is_light);
    /* These two look under the thread's position, and under the node of the light call `outer`. */
    zp_lookup (*look_up)(zp_unit *unit, const zp_entry_probe *entry, bool is_light);
    zp_lookup (*look_up_under)(zp_unit *unit, const zp_entry_probe *entry,
                               const zp_entry_probe *outer, LLVMValueRef parent);
    void (*count)(zp_unit *unit, const zp_entry_probe *entry, LLVMValueRef node);
    void (*set_position)(zp_unit *unit, LLVMValueRef thread, LLVMValueRef node, bool is_entry);
    /* These two call the agent. `parent` is NULL unless the call is light. */
    zp_positions (*enter_slowly)(zp_unit *unit, const zp_entry_probe *entry, LLVMValueRef parent);
    void (*move_slowly)(zp_unit *unit, LLVMValueRef position);
} zp_target_quick_calls;

/* The probes of abi/copies.h. `site` is a constant zp_copy_site, and lengths are 64-bit values.
 * Each returns the instruction that it built. */
typedef struct {
    LLVMValueRef (*bytewise)(zp_unit *unit, LLVMValueRef site, LLVMValueRef length);
    LLVMValueRef (*begin)(zp_unit *unit, LLVMValueRef site, LLVMValueRef length);
    LLVMValueRef (*end)(zp_unit *unit, LLVMValueRef begun);
} zp_target_copies;

#define ZP_BOOTSTRAP_LINKS_SYMBOL ZP_SYMBOL_PREFIX "links"

/* The machine code of bootstrap/bootstrap.h. */
typedef struct {
    /* Assembly that runs into the image. It makes ZP_BOOTSTRAP_LINKS_SYMBOL the fourth argument,
     * and refers to the label 1 before it, which keeps the note there from --gc-sections. */
    const char *prologue;
    const unsigned char *image, *image_end;
} zp_target_bootstrap;

#define ZP_THUNK_ASSEMBLY_BYTES 512

typedef struct zp_target {
    const char *name; /* for messages */
    /* Whether a triple, which is known to be for Linux and glibc, is for this processor. */
    bool (*accepts)(const char *triple);
    /* Whether `symbol` is named like one of the compiler's wrappers around an instruction. */
    bool (*names_intrinsic)(const char *symbol);
    /* Writes the body of the thunk that steps/allocations.c describes. */
    void (*write_allocator_thunk)(const char *symbol, zp_allocator allocator,
                                  char assembly[ZP_THUNK_ASSEMBLY_BYTES]);
    const zp_target_calls *calls;
    const zp_target_quick_calls *quick_calls;
    const zp_target_copies *copies;
    zp_target_bootstrap bootstrap;
} zp_target;

#endif

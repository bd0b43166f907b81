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
#include "assembly.h"

/* Two positions in the thread's call tree (abi/calls.h). */
typedef struct {
    LLVMValueRef caller, own;
} zp_positions;

/* The operands of an entry probe, all constants. */
typedef struct {
    LLVMValueRef constant, id, slot_offset, weight;
} zp_entry_probe;

/* Inline assembly that may call a stub. */
typedef struct {
    const char *code, *constraints;
} zp_whole_probe;

/* The probes of abi/calls.h, which steps/calls/whole_probes.c builds. */
typedef struct {
    zp_whole_probe enter; /* $0 and $1 are the zp_positions, and $2 to $5 the zp_entry_probe */
    zp_whole_probe move;  /* $0 is the position */
    zp_whole_probe move_to_root;
    zp_whole_probe locate; /* $0 is the position */
    /* A stub jumps to the routine at that offset in the table. If there is none, it gives the
     * table's `nowhere` as both positions. With `must_enter`, for calls that cannot be light, the
     * caller's position comes from the stub of `enter` instead. */
    void (*write_stub)(zp_assembly *code, size_t routine_offset, bool must_enter);
} zp_target_calls;

/* The child that a node has cached for a function. */
typedef struct {
    LLVMValueRef thread;
    zp_positions positions;
    LLVMValueRef counters;   /* the child's, if the target reads them along with its key */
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
    /* These two count a call at the child, even if a signal handler comes between any two of their
     * instructions. The second also makes it the position. */
    void (*count)(zp_unit *unit, const zp_entry_probe *entry, const zp_lookup *found);
    void (*enter)(zp_unit *unit, const zp_entry_probe *entry, const zp_lookup *found);
    void (*set_position)(zp_unit *unit, LLVMValueRef thread, LLVMValueRef node);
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

typedef struct zp_target {
    const char *name;      /* for messages */
    const char *multiarch; /* its folder in /usr/lib */
    /* The 8-byte words to set aside for a frame mark, so that it is below the frame pointer. */
    unsigned mark_words;
    /* Whether a triple, which is known to be for Linux and glibc, is for this processor. */
    bool (*accepts)(const char *triple);
    /* Whether `symbol` is named like one of the compiler's wrappers around an instruction. */
    bool (*names_intrinsic)(const char *symbol);
    /* Writes the body of the thunk that steps/allocations.c describes. */
    void (*write_allocator_thunk)(zp_assembly *code, const char *symbol, zp_allocator allocator);
    const zp_target_calls *calls;
    const zp_target_quick_calls *quick_calls;
    const zp_target_copies *copies;
    zp_target_bootstrap bootstrap;
} zp_target;

#endif

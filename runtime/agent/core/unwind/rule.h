/* How to get from a frame to its caller's, at one address. */
#ifndef ZP_AGENT_RULE_H
#define ZP_AGENT_RULE_H

#include "machine/frames.h"

#include <assert.h>
#include <stdint.h>

/* The CFA is the caller's stack pointer, and fp is the frame pointer. */
typedef enum {
    ZP_RULE_MISSING,       /* neither unwind data nor the code shows the way */
    ZP_RULE_COMPLEX,       /* the unwind data says more than a rule can: see exact.h */
    ZP_RULE_FRAME_POINTER, /* fp leads to the caller's fp and the return address; `offset` is
                            * that of the frame mark from fp, or 0 */
    ZP_RULE_REALIGNED,     /* CFA = *(fp + offset), and the caller's fp is *fp */
    ZP_RULE_SIGNAL,        /* a ucontext lies above the stack pointer */
    ZP_RULE_OUTERMOST,     /* there is no caller */
    ZP_RULE_ROOT,          /* libc called main, a thread's function or a fiber's from here */
    ZP_RULE_COMPLEX_CODE,  /* the code shows the way, but a rule cannot say it */
    ZP_RULE_REGISTER,      /* and up: CFA = register number (kind - ZP_RULE_REGISTER) + offset */
    /* and up: the same, but read from the code, so the caller that it gives must be checked */
    ZP_RULE_CODE = ZP_RULE_REGISTER + ZP_REGISTER_COUNT,
} zp_rule_kind;

enum {
    ZP_RULE_AFTER_CALL = 1, /* a call ends at the address, so it can be a return address */
    ZP_RULE_HAS_TABLES = 2,
    /* The function's tables say nothing of its own, as in a leaf or in careless assembly. */
    ZP_RULE_BLANK_TABLES = 4,
    ZP_RULE_ENDS_GOROUTINE = 8,
};

#define ZP_RULE_OFFSET_BITS 24

typedef struct {
    int32_t offset : ZP_RULE_OFFSET_BITS;
    uint32_t flags : 8;
    /* Where the caller's fp is, in words from the end of the return address; 0 if it is unchanged.
     */
    int8_t fp_slot;
    uint8_t kind;
    uint16_t module;
    zp_return_place return_place;
} zp_rule;
static_assert(sizeof(zp_rule) % 8 == 0, "a rule is cached as whole words");

/* The fp_slot of a frame that has the caller's fp just below the return address. */
#define ZP_FP_SLOT_OF_PAIR (-2)

/* CFA = a register + `offset`. The other two are from that, or 0 for what is still in its register.
 */
static inline zp_rule zp_register_rule(uint64_t number, int64_t offset, int64_t return_offset,
                                       int64_t fp_offset) {
    const int64_t offset_limit = 1 << (ZP_RULE_OFFSET_BITS - 1);
    int64_t fp_distance = fp_offset ? fp_offset - (return_offset + 8) : 0;
    zp_rule rule = {.kind = (uint8_t)(ZP_RULE_REGISTER + number),
                    .offset = (int32_t)offset,
                    .fp_slot = (int8_t)(fp_distance / 8)};
    bool fits = number < ZP_REGISTER_COUNT && offset < offset_limit && offset > -offset_limit &&
                fp_distance == rule.fp_slot * 8L && !fp_offset == !fp_distance &&
                zp_return_place_set(&rule.return_place, return_offset);
    return fits ? rule : (zp_rule){.kind = ZP_RULE_COMPLEX};
}

/* The CFA under a ZP_RULE_FRAME_POINTER. */
static inline uintptr_t zp_top_of_frame(uintptr_t fp, zp_rule rule) {
    return fp + 8 - (uintptr_t)zp_return_offset(rule.return_place);
}

#endif

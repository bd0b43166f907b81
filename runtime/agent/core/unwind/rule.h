/* How to get from a frame to its caller's, at one address. */
#ifndef ZP_AGENT_RULE_H
#define ZP_AGENT_RULE_H

#include "machine/frames.h"

#include <assert.h>
#include <stdint.h>

/* The CFA is the caller's stack pointer, and the return address lies just below it. fp is the
 * frame pointer. */
typedef enum {
    ZP_RULE_MISSING,       /* no unwind data covers the address */
    ZP_RULE_UNSUPPORTED,   /* the data needs more than a walk knows */
    ZP_RULE_FRAME_POINTER, /* CFA = fp + 16; `offset` is that of the frame mark from fp, or 0 */
    ZP_RULE_REALIGNED,     /* CFA = *(fp + offset), and the caller's fp is *fp */
    ZP_RULE_SIGNAL,        /* a ucontext lies at the stack pointer */
    ZP_RULE_OUTERMOST,     /* there is no caller */
    ZP_RULE_ROOT,          /* libc called main, a thread's function or a fiber's from here */
    ZP_RULE_REGISTER,      /* and up: CFA = register number (kind - ZP_RULE_REGISTER) + offset */
} zp_rule_kind;

#define ZP_RULE_OFFSET_BITS 24

typedef struct {
    int32_t offset : ZP_RULE_OFFSET_BITS;
    int32_t base_slot : 8; /* as fp_slot, for the base register */
    int8_t fp_slot;        /* the caller's fp is at CFA + 8 * fp_slot; 0 if it is unchanged */
    uint8_t kind;
    uint16_t module;
} zp_rule;
static_assert(sizeof(zp_rule) == 8, "a rule is read in one load");

#endif

/* How to get from a frame to its caller's, at one address. */
#ifndef ZP_AGENT_RULE_H
#define ZP_AGENT_RULE_H

#include <assert.h>
#include <stdint.h>

/* DWARF's numbers. */
enum { ZP_REGISTER_RBX = 3, ZP_REGISTER_RBP = 6, ZP_REGISTER_RSP = 7, ZP_REGISTER_COUNT = 16 };

/* The CFA is the caller's stack pointer. The return address lies just below it. */
typedef enum {
    ZP_RULE_MISSING,       /* no unwind data covers the address */
    ZP_RULE_UNSUPPORTED,   /* the data needs more than a walk knows */
    ZP_RULE_FRAME_POINTER, /* CFA = rbp + 16; `offset` is that of the frame mark from rbp, or 0 */
    ZP_RULE_REALIGNED,     /* CFA = *(rbp + offset), and the caller's rbp is *rbp */
    ZP_RULE_SIGNAL,        /* a ucontext lies at the stack pointer */
    ZP_RULE_OUTERMOST,     /* there is no caller */
    ZP_RULE_ROOT,          /* libc called main, a thread's function or a fiber's from here */
    ZP_RULE_REGISTER,      /* and up: CFA = register number (kind - ZP_RULE_REGISTER) + offset */
} zp_rule_kind;

#define ZP_RULE_OFFSET_BITS 24

typedef struct {
    int32_t offset : ZP_RULE_OFFSET_BITS;
    int32_t rbx_slot : 8; /* as rbp_slot. The loader's lazy binding keeps its CFA in rbx. */
    int8_t rbp_slot;      /* the caller's rbp is at CFA + 8 * rbp_slot; 0 if it is unchanged */
    uint8_t kind;
    uint16_t module;
} zp_rule;
static_assert(sizeof(zp_rule) == 8, "a rule is read in one load");

#endif

/* The rule for each return address, learned on first sight and shared by all threads. Signal-safe
 * and free of locks. An interrupted instruction is looked up as if it were a call: by its address
 * plus 1. */
#ifndef ZP_AGENT_RULES_H
#define ZP_AGENT_RULES_H

#include "base/system.h"
#include "core/unwind/rule.h"

#include <stdatomic.h>

#define ZP_QUICK_RULE_COUNT 16384
#define ZP_QUICK_SHIFT 48
#define ZP_QUICK_ROOT 0xffff

/* The commonest rules again, in a form that one comparison tests. An entry is a return address,
 * and above ZP_QUICK_SHIFT: 0 for a frame-pointer frame, the number of words from its mark up to
 * fp for one with a mark, or ZP_QUICK_ROOT. */
ZP_INTERNAL _Atomic uint64_t *zp_quick_rules;

/* Changes whenever an address may have changed its meaning. */
ZP_INTERNAL _Atomic uint64_t zp_code_generation;

ZP_INLINE uint64_t zp_quick_rule(const _Atomic uint64_t *table, uintptr_t return_address) {
    return atomic_load_explicit(&table[return_address % ZP_QUICK_RULE_COUNT], memory_order_relaxed);
}

/* False too while the address has no quick rule. */
ZP_INLINE bool zp_is_frame_pointer_code(uintptr_t return_address) {
    return zp_quick_rule(zp_quick_rules, return_address) << (64 - ZP_QUICK_SHIFT) ==
           return_address << (64 - ZP_QUICK_SHIFT);
}

bool zp_rules_start(void);

zp_rule zp_rule_for(uintptr_t return_address);

/* Makes this the address that its entry of zp_quick_rules speaks for, if the rule has that form. */
void zp_rule_favour(uintptr_t return_address, zp_rule rule);

/* Stacks start at the function that returns here. */
void zp_rules_add_root(uintptr_t return_address);

/* Call after a binary was unloaded, since another may take its addresses. */
void zp_rules_forget_unloaded(void);

#endif

/* The two slow ways from a frame to its caller, which follow every register: by the unwind tables,
 * and by reading the code (machine/returns.h). Nothing is cached here. */
#ifndef ZP_AGENT_EXACT_H
#define ZP_AGENT_EXACT_H

#include "core/unwind/registers.h"
#include "core/unwind/rule.h"
#include "machine/returns.h"

/* `pc` is a return address if `is_in_call`, and otherwise an instruction's address plus 1. Each
 * turns `frame` into its caller's, or returns false and leaves it. */
bool zp_unwind_by_tables(uintptr_t pc, zp_registers *frame);
bool zp_unwind_by_code(uintptr_t pc, bool is_in_call, zp_registers *frame);

/* The rule that says the same as `found`, as far as one can. */
zp_rule zp_rule_of_return(const zp_return *found);

#endif

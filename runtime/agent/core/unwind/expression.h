/* Evaluates the DWARF expressions of unwind tables. It is safe on any bytes. */
#ifndef ZP_AGENT_EXPRESSION_H
#define ZP_AGENT_EXPRESSION_H

#include "core/unwind/reader.h"
#include "core/unwind/registers.h"

enum { ZP_OP_DEREF = 0x06, ZP_OP_LIT0 = 0x30, ZP_OP_BREG0 = 0x70 };

/* The stack starts with `*cfa`, unless that is NULL. Returns false if the expression is damaged, or
 * needs a register or a word that is not known. */
bool zp_expression_evaluate(zp_reader expression, const zp_registers *frame, const uintptr_t *cfa,
                            uintptr_t *result);

#endif

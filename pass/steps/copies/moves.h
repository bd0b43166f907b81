/* Tells which copies of memory are part of a move, and so are not reported.
 *
 * Moving a short std::string copies its characters, and a vector that grows carries its elements
 * over with memmove. The program has asked for no copy there, and could not remove one.
 *
 * A move is a call of a move constructor, of a move assignment, or of a function with which the
 * standard library relocates elements or swaps strings. A constructor copy inside a move is still a
 * copy, and so are the bytes that it copies. */
#ifndef ZP_PASS_STEPS_COPIES_MOVES_H
#define ZP_PASS_STEPS_COPIES_MOVES_H

#include "ir/ir.h"

/* Before inlining: tags `call` as a constructor copy. zp_moves_tag (steps.h) tags the moves. */
void zp_moves_tag_copy(LLVMValueRef call);

/* After inlining: whether `call` is made as a part of a move. */
bool zp_is_part_of_move(LLVMValueRef call);

/* After inlining: a move may still call a function of the standard library that copies use too.
 * Where that leads to an instruction for which `is_counted` holds, the move gets its own clone. */
void zp_moves_separate(zp_unit *unit, bool (*is_counted)(LLVMValueRef instruction));

#endif

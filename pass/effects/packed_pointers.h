/* Some processors pass and return a class of one pointer, such as an iterator, as a number. The
 * pointer is then *packed*: turned into the number just before the call or the return, and back
 * just after. Unlike the program's own casts, that loses nothing about where it points. */
#ifndef ZP_PASS_EFFECTS_PACKED_POINTERS_H
#define ZP_PASS_EFFECTS_PACKED_POINTERS_H

#include "ir/ir.h"

/* Whether `value`, an argument or an instruction, is such a number. */
bool zp_is_packed_pointer(LLVMValueRef value);

#endif

/* Which functions make constructor copies: the copy constructors and copy assignment operators of
 * classes with a non-trivial destructor. */
#ifndef ZP_PASS_STEPS_COPIES_COPY_FUNCTIONS_H
#define ZP_PASS_STEPS_COPIES_COPY_FUNCTIONS_H

#include "copy_code.h"
#include "source/debug_classes.h"

/* Whether `function`, which may be an alias, is one. If so, fills `type` with the class's name. */
bool zp_is_copy_function(zp_classes *classes, LLVMValueRef function, char type[ZP_COPY_TYPE_BYTES]);

/* The same answer without the name, which is slow to find. */
bool zp_copies_owner(zp_classes *classes, LLVMValueRef function);

/* The destructor of the class that a copy function belongs to, if this module has it; or NULL. */
LLVMValueRef zp_destructor_beside(LLVMModuleRef module, LLVMValueRef function);

/* Whether `function` is a move constructor or a move assignment, of any class. */
bool zp_is_move_function(LLVMValueRef function);

/* The size of the object that a call of a copy function copies. */
uint64_t zp_copied_object_bytes(LLVMValueRef call);

/* Where such a class copies trivially, clang emits a memcpy and calls nothing. If `call` is one of
 * those, this fills `type` and returns the object's size. Otherwise it returns 0. */
uint64_t zp_trivially_copied_bytes(zp_classes *classes, LLVMValueRef call,
                                   char type[ZP_COPY_TYPE_BYTES]);

#endif

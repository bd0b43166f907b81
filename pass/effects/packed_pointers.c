/* Clang marks a real number `noundef` where it is passed, and a class never. It packs straight from
 * the class's member, and unpacks straight into it. */
#include "packed_pointers.h"

#include <string.h>

static unsigned defined_kind(void) {
    return LLVMGetEnumAttributeKindForName("noundef", strlen("noundef"));
}

/* A function with C's linkage has no mark on any result. */
static bool returns_class(LLVMValueRef function) {
    return LLVMIsAFunction(function) && zp_ir_name_starts(function, "_Z") &&
           !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeReturnIndex, defined_kind());
}

static LLVMValueRef only_user(LLVMValueRef value) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

static bool is_packed(LLVMValueRef number) {
    LLVMValueRef pointer = LLVMGetOperand(number, 0), user = only_user(number);
    if (!user || !LLVMIsALoadInst(pointer) || !LLVMIsAGetElementPtrInst(LLVMGetOperand(pointer, 0)))
        return false;
    if (LLVMIsAReturnInst(user))
        return returns_class(LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
    LLVMValueRef callee = zp_ir_callee(user);
    /* An intrinsic has no marks either. */
    if (!zp_ir_is_call(user) || (callee && zp_ir_name_starts(callee, "llvm.")) ||
        LLVMIsAInlineAsm(LLVMGetCalledValue(user)))
        return false;
    unsigned argument = 0;
    while (LLVMGetOperand(user, argument) != number) argument++;
    return !LLVMGetCallSiteEnumAttribute(user, argument + 1, defined_kind());
}

static bool is_unpacked(LLVMValueRef number) {
    LLVMValueRef pointer = only_user(number);
    LLVMValueRef store = pointer && LLVMIsAIntToPtrInst(pointer) ? only_user(pointer) : NULL;
    return store && LLVMIsAStoreInst(store) && LLVMIsAGetElementPtrInst(LLVMGetOperand(store, 1));
}

bool zp_is_packed_pointer(LLVMValueRef value) {
    if (LLVMIsAPtrToIntInst(value)) return is_packed(value);
    /* The program's own code sees an argument only after it has been stored. */
    if (LLVMIsAArgument(value)) return is_unpacked(value);
    return zp_ir_is_call(value) && is_unpacked(value) && returns_class(zp_ir_callee(value));
}

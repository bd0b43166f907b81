#include "stream_buffers.h"

#include "signatures.h"

#include <string.h>

static bool is_among(LLVMValueRef function, const char *symbols) {
    const char *symbol = zp_ir_name(function);
    return zp_list_has(symbols, symbol, strlen(symbol));
}

/* The argument that a stream will keep as its buffer, or -1. */
static int buffer_argument(LLVMValueRef function) {
    if (is_among(function, " fmemopen ")) return 0;
    bool is_member = zp_is_member_of_stream(function) && strstr(zp_ir_name(function), "9pubsetbuf");
    return is_member || is_among(function, " setvbuf setbuf setbuffer ") ? 1 : -1;
}

/* No buffer, or a variable that is an array of characters, is part of no object that is copied. */
static bool stands_alone(LLVMValueRef buffer) {
    while (LLVMIsAGetElementPtrInst(buffer) || LLVMIsABitCastInst(buffer) ||
           LLVMIsAConstantExpr(buffer))
        buffer = LLVMGetOperand(buffer, 0);
    LLVMTypeRef type = LLVMIsAAllocaInst(buffer)       ? LLVMGetAllocatedType(buffer)
                       : LLVMIsAGlobalVariable(buffer) ? LLVMGlobalGetValueType(buffer)
                                                       : NULL;
    if (!type) return LLVMIsAConstantPointerNull(buffer);
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
           LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMIntegerTypeKind;
}

bool zp_module_lends_stream_buffer(LLVMModuleRef module) {
    for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each)) {
        int argument = buffer_argument(each);
        if (argument < 0) continue;
        for (LLVMUseRef use = LLVMGetFirstUse(each); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef call = LLVMGetUser(use);
            if (zp_ir_callee(call) != each || (int)LLVMGetNumArgOperands(call) <= argument ||
                !stands_alone(LLVMGetOperand(call, argument)))
                return true;
        }
    }
    return false;
}

void zp_allow_for_stream_buffers(LLVMValueRef function, zp_summary *summary) {
    int argument = buffer_argument(function);
    if (argument >= 0) summary->holds[ZP_AT_GLOBALS] |= zp_argument_whole(argument);
    uint32_t *writes = &summary->writes[ZP_WRITE_ANY];
    /* Reading a file fills its buffer, and an unseen function may use any stream. */
    if (*writes & (ZP_PLACE(OUTPUT) | ZP_PLACE(UNSEEN)) || is_among(function, " fgets fread "))
        *writes |= ZP_PLACE(ANYTHING);
}

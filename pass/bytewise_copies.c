/* Probes before the copies of memory that the optimizer left. They go in last and leave the copy as
 * it is, so what was going to be a few moves still is. */
#include "steps.h"

#include "abi/copies.h"
#include "copy_code.h"

#include <llvm-c/Target.h>
#include <stdio.h>
#include <string.h>

/* Each takes its length third. */
static bool copies_memory(LLVMValueRef callee) {
    static const char *const names[] = {"memcpy",       "memmove",       "mempcpy",      "bcopy",
                                        "__memcpy_chk", "__memmove_chk", "__mempcpy_chk"};
    if (zp_ir_name_starts(callee, "llvm."))
        return zp_ir_name_starts(callee, "llvm.memcpy.") ||
               zp_ir_name_starts(callee, "llvm.memmove.");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(zp_ir_name(callee), names[i]) == 0) return true;
    return false;
}

/* Clang calls it "struct.name", and adds ".2" if that is taken. */
static void name_struct(LLVMTypeRef type, char name[ZP_COPY_TYPE_BYTES]) {
    const char *whole = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : "";
    const char *start = whole ? strchr(whole, '.') : NULL;
    if (!start || strcmp(start, ".anon") == 0 || strncmp(start, ".anon.", strlen(".anon.")) == 0)
        return;
    snprintf(name, ZP_COPY_TYPE_BYTES, "%.*s", (int)strcspn(start + 1, "."), start + 1);
}

static void probe_memory_copy(zp_unit *unit, LLVMValueRef call) {
    LLVMValueRef length = LLVMGetNumArgOperands(call) >= 3 ? LLVMGetOperand(call, 2) : NULL;
    if (!length || LLVMGetTypeKind(LLVMTypeOf(length)) != LLVMIntegerTypeKind) return;
    if (LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) < ZP_COPY_SMALLEST_BYTES)
        return;
    zp_ir_build_before(unit, call);
    zp_build_bytewise_copy(unit, "", length);
    /* As a jump, it would charge its time to the caller's caller. */
    zp_llvm_forbid_tail_call(call);
}

/* A large struct that is passed by value is copied by the code generator, with no memcpy in IR. */
static void probe_arguments(zp_unit *unit, LLVMValueRef call, unsigned by_value) {
    for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++) {
        LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, i + 1, by_value);
        if (!attribute) continue;
        LLVMTypeRef type = LLVMGetTypeAttributeValue(attribute);
        uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), type);
        if (bytes < ZP_COPY_SMALLEST_BYTES) continue;
        char name[ZP_COPY_TYPE_BYTES] = "";
        name_struct(type, name);
        zp_ir_build_before(unit, call);
        zp_build_bytewise_copy(unit, name, LLVMConstInt(unit->i64, bytes, false));
    }
}

void zp_bytewise_copies_probe(zp_unit *unit) {
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    ZP_EACH_FUNCTION(function, unit) {
        ZP_EACH_BLOCK(block, function) {
            ZP_EACH_INSTRUCTION(instruction, block) {
                if (!zp_ir_is_call(instruction)) continue;
                LLVMValueRef callee = zp_ir_callee(instruction);
                if (callee && copies_memory(callee))
                    probe_memory_copy(unit, instruction);
                else if (!zp_llvm_is_musttail(instruction))
                    probe_arguments(unit, instruction, by_value);
            }
        }
    }
}

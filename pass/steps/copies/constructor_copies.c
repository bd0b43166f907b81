/* Counts constructor copies, with a probe before and after each call of a copy constructor or copy
 * assignment. This runs before inlining, which would hide the calls. The probes are in the caller
 * because the function itself may be in a library, as std::string's is. */
#include "steps/steps.h"

#include "copy_functions.h"
#include "moves.h"
#include "source/source.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define COPY_FUNCTION_KEY "zprof-copies"
/* What the inliner charges for the landingpad and the resume that a probe brings with it. */
#define CLEANUP_INLINE_COST 10

/* A function remembers the answer, as an attribute. An alias can have none, and is rare. */
static bool find_copied_type(zp_classes *classes, LLVMValueRef function,
                             char type[ZP_COPY_TYPE_BYTES]) {
    if (!LLVMIsAFunction(function)) return zp_is_copy_function(classes, function, type);
    LLVMAttributeRef known =
        LLVMGetStringAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                      COPY_FUNCTION_KEY, strlen(COPY_FUNCTION_KEY));
    if (!known) return false;
    unsigned length;
    const char *text = LLVMGetStringAttributeValue(known, &length);
    *(char *)mempcpy(type, text, length) = '\0';
    return true;
}

static bool label_copy_functions(zp_classes *classes) {
    bool is_cxx = false;
    char type[ZP_COPY_TYPE_BYTES];
    for (LLVMValueRef function = LLVMGetFirstFunction(classes->unit->module); function;
         function = LLVMGetNextFunction(function)) {
        is_cxx |= zp_ir_name_starts(function, "_Z");
        if (zp_is_copy_function(classes, function, type))
            zp_ir_add_setting(classes->unit, function, COPY_FUNCTION_KEY, type);
    }
    return is_cxx;
}

/* A library's function copies for many of the user's lines, and only a walk tells them apart. */
static bool serves_many_lines(const zp_unit *unit, LLVMValueRef function) {
    zp_source_function source;
    zp_source_describe(unit, function, &source);
    return source.is_system;
}

static void probe_trivial_copy(zp_classes *classes, LLVMValueRef function, LLVMValueRef call) {
    char type[ZP_COPY_TYPE_BYTES];
    uint64_t bytes = zp_trivially_copied_bytes(classes, call, type);
    if (!bytes) return;
    LLVMAddCallSiteAttribute(call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                             LLVMCreateStringAttribute(classes->unit->context, ZP_COUNTED_COPY,
                                                       strlen(ZP_COUNTED_COPY), "", 0));
    zp_ir_build_before(classes->unit, call);
    zp_build_copy_end(
        classes->unit,
        zp_build_copy_begin(classes->unit, type, bytes, serves_many_lines(classes->unit, function)),
        0);
}

static bool may_throw(LLVMValueRef function, LLVMValueRef call) {
    LLVMValueRef callee = zp_ir_callee(call);
    return LLVMIsAInvokeInst(call) ||
           !(zp_ir_has_attribute(function, "nounwind") || zp_ir_has_attribute(call, "nounwind") ||
             (LLVMIsAFunction(callee) && zp_ir_has_attribute(callee, "nounwind")));
}

/* Returns the last instruction of the probed copy. */
static LLVMValueRef probe_call(zp_unit *unit, LLVMValueRef function, LLVMValueRef call,
                               const char *type) {
    zp_ir_build_before(unit, call);
    LLVMValueRef begun = zp_build_copy_begin(unit, type, zp_copied_object_bytes(call),
                                             serves_many_lines(unit, function));

    LLVMValueRef next = LLVMGetNextInstruction(call);
    if (may_throw(function, call)) {
        LLVMValueRef in_cleanup = zp_llvm_add_cleanup(&call);
        next = LLVMGetFirstInstruction(LLVMGetNormalDest(call));
        zp_ir_build_before(unit, in_cleanup);
        zp_build_copy_end(unit, begun, -CLEANUP_INLINE_COST);
    }
    zp_moves_tag_copy(call);
    LLVMPositionBuilderBefore(unit->builder, next);
    LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(call));
    zp_build_copy_end(unit, begun, 0);
    return call;
}

void zp_constructor_copies_probe(zp_unit *unit) {
    zp_classes *classes = &(zp_classes){.unit = unit};
    if (!label_copy_functions(classes)) return;
    char type[ZP_COPY_TYPE_BYTES];
    ZP_EACH_FUNCTION(function, unit) {
        /* Whatever this copies is part of the copy that called it. */
        if (find_copied_type(classes, function, type)) continue;
        ZP_EACH_BLOCK(block, function) {
            ZP_EACH_INSTRUCTION(instruction, block) {
                LLVMValueRef callee = zp_ir_callee(instruction);
                if (!callee || zp_llvm_is_musttail(instruction)) continue;
                if (zp_ir_name_starts(callee, "llvm.memcpy."))
                    probe_trivial_copy(classes, function, instruction);
                else if (find_copied_type(classes, callee, type))
                    instruction = probe_call(unit, function, instruction, type);
            }
        }
    }
}

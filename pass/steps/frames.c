/* Makes the program's stacks cheap to walk. Functions get frame pointers, and unwind tables for the
 * places where a frame pointer does not help (leaves and prologues). Those that call in a loop also
 * get a frame mark (abi/probes.h), a stack slot where one walk leaves its result for the next. */
#include "steps.h"

#include "abi/probes.h"
#include "target/target.h"

#include <string.h>

void zp_frames_make_walkable(zp_unit *unit) {
    ZP_EACH_FUNCTION(function, unit) {
        if (!zp_ir_has_setting(function, "frame-pointer", "all"))
            zp_ir_add_setting(unit, function, "frame-pointer", "non-leaf");
        zp_ir_add_unwind_table(unit, function);
    }
}

static bool makes_a_call(LLVMBasicBlockRef block) {
    ZP_EACH_INSTRUCTION(instruction, block) {
        if (!zp_ir_is_call(instruction) || LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
            continue;
        LLVMValueRef callee = zp_ir_callee(instruction);
        if (!callee || !zp_ir_name_starts(callee, "llvm.")) return true;
    }
    return false;
}

/* A mark pays off in a frame that outlives many walks, and those are the frames that loop. */
static bool wants_mark(const zp_unit *unit, LLVMValueRef function) {
    /* These move local variables off the frame. */
    if (zp_ir_has_attribute(function, "sanitize_address") ||
        zp_ir_has_attribute(function, "safestack"))
        return false;
    if (zp_ir_has_attribute(function, "alwaysinline")) return false;
    bool stays_whole =
        zp_ir_has_attribute(function, "noinline") || strcmp(zp_ir_name(function), "main") == 0;
    if (zp_unit_awaits_lto(unit) && !stays_whole) return false;
    return zp_llvm_any_block_in_loop(function, makes_a_call);
}

void zp_frames_mark(zp_unit *unit) {
    ZP_EACH_FUNCTION(function, unit) {
        if (!wants_mark(unit, function)) continue;
        LLVMPositionBuilderBefore(unit->builder,
                                  LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
        LLVMSetCurrentDebugLocation2(unit->builder, NULL);
        LLVMValueRef mark = LLVMBuildArrayAlloca(
            unit->builder, unit->i64, LLVMConstInt(unit->i32, unit->target->mark_words, false), "");
        LLVMValueRef unset = LLVMConstInt(unit->i64, ZP_MARK_UNSET, false);
        LLVMSetVolatile(LLVMBuildStore(unit->builder, unset, mark), true);
        zp_ir_add_attribute(unit, function, "noinline");
    }
}

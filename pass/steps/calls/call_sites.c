/* Places the call probes in one function: at its entry, at its exits, and at its comebacks. A
 * comeback is a place that control can reach without the exit probes of the callees having run: a
 * landing pad, a return from setjmp, or a return from another fiber. */
#include "call_sites.h"

#include "whole_probes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void build_at_entry(zp_unit *unit, LLVMValueRef function) {
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(unit->builder, first);
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function), location = NULL;
    if (subprogram)
        location = LLVMDIBuilderCreateDebugLocation(
            unit->context, LLVMDISubprogramGetLine(subprogram), 0, subprogram, NULL);
    LLVMSetCurrentDebugLocation2(unit->builder, location);
}

static void build_at_start_of(zp_unit *unit, LLVMBasicBlockRef block) {
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first) || LLVMIsALandingPadInst(first))
        first = LLVMGetNextInstruction(first);
    zp_ir_build_before(unit, first);
}

static void build_after_call(zp_unit *unit, LLVMValueRef call) {
    if (LLVMIsAInvokeInst(call))
        build_at_start_of(unit, LLVMGetNormalDest(call));
    else
        LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(call));
    LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(call));
}

/* Nothing may come between a guaranteed tail call and its return, so the function exits first. */
static LLVMValueRef exit_point(LLVMValueRef returning) {
    LLVMValueRef before = LLVMGetPreviousInstruction(returning);
    if (before && LLVMIsABitCastInst(before)) before = LLVMGetPreviousInstruction(before);
    return before && zp_llvm_is_musttail(before) ? before : returning;
}

LLVMValueRef zp_probe_entry_and_exits(zp_unit *unit, LLVMValueRef function,
                                      const zp_call_function *description, size_t text_bytes) {
    build_at_entry(unit, function);
    LLVMValueRef constant = zp_ir_constant(unit, description, sizeof *description + text_bytes,
                                           _Alignof(zp_call_function));
    zp_positions positions = zp_build_enter(unit, description, constant);
    ZP_EACH_BLOCK(block, function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(last)) continue;
        zp_ir_build_before(unit, exit_point(last));
        zp_build_move(unit, positions.caller);
    }
    return positions.own;
}

static bool calls_one_of(LLVMValueRef instruction, const char *const *names) {
    LLVMValueRef callee = zp_ir_callee(instruction);
    for (; callee && *names; names++)
        if (strcmp(zp_ir_name(callee), *names) == 0) return true;
    return false;
}

static bool switches_fibers(LLVMValueRef instruction) {
    static const char *const names[] = {"swapcontext", "setcontext", "jump_fcontext",
                                        "ontop_fcontext", NULL};
    return calls_one_of(instruction, names);
}

static bool lands_here(LLVMValueRef instruction) {
    static const char *const names[] = {"__cxa_begin_catch", "llvm.eh.sjlj.setjmp", NULL};
    return calls_one_of(instruction, names) ||
           (zp_ir_is_call(instruction) && zp_ir_has_attribute(instruction, "returns_twice"));
}

/* Code that the pass cannot see may switch fibers by means of its own. */
static bool calls_unknown_code(LLVMValueRef instruction) {
    if (!zp_ir_is_call(instruction) || LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return false;
    LLVMValueRef callee = zp_ir_callee(instruction);
    if (!callee) return true;
    if (!LLVMIsAFunction(callee) || zp_ir_name_starts(callee, "llvm.")) return false;
    if (zp_ir_has_attribute(callee, "naked")) return true;
    /* The first is how glibc marks most of its functions, and the last is operator new. */
    return LLVMIsDeclaration(callee) && !zp_ir_has_attribute(callee, "nocallback") &&
           !zp_ir_has_attribute(callee, "noreturn") && !zp_ir_has_attribute(callee, "nobuiltin");
}

/* A fiber that starts must start from the root, and not from whoever switched to it. */
static void probe_call(zp_unit *unit, LLVMValueRef call, LLVMValueRef position) {
    if (zp_llvm_is_musttail(call)) return;
    if (switches_fibers(call)) {
        zp_ir_build_before(unit, call);
        zp_build_move_to_root(unit);
    }
    build_after_call(unit, call);
    zp_build_move(unit, position);
}

void zp_probe_comebacks(zp_unit *unit, LLVMValueRef function, LLVMValueRef own) {
    ZP_EACH_BLOCK(block, function) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            if (LLVMIsALandingPadInst(instruction)) {
                build_at_start_of(unit, block);
                zp_build_move(unit, own);
            } else if (lands_here(instruction) || switches_fibers(instruction) ||
                       calls_unknown_code(instruction)) {
                probe_call(unit, instruction, own);
            }
        }
    }
}

void zp_probe_bystander(zp_unit *unit, LLVMValueRef function) {
    LLVMValueRef position = NULL;
    ZP_EACH_BLOCK(block, function) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            if (!lands_here(instruction) && !switches_fibers(instruction)) continue;
            if (!position) {
                build_at_entry(unit, function);
                position = zp_build_locate(unit);
            }
            probe_call(unit, instruction, position);
        }
    }
}

void zp_probe_coroutine_comebacks(zp_unit *unit, LLVMValueRef function) {
    build_at_entry(unit, function);
    LLVMValueRef saved = LLVMBuildAlloca(unit->builder, unit->i64, "");
    ZP_EACH_BLOCK(block, function) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            if (LLVMIsALandingPadInst(instruction)) {
                build_at_start_of(unit, block);
                zp_build_move(unit, LLVMBuildLoad2(unit->builder, unit->i64, saved, ""));
            } else if (LLVMIsAInvokeInst(instruction)) {
                zp_ir_build_before(unit, instruction);
                LLVMBuildStore(unit->builder, zp_build_locate(unit), saved);
            }
        }
    }
}

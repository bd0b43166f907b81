/* Connects the functions of zprof.h to the agent. They all get the agent's table of functions from
 * one static function. As written it returns NULL, so in a plain build the optimizer removes every
 * use of zprof.h. This step changes it to return the table. */
#include "steps.h"

#include "abi/probes.h"
#include "ir/build_notes.h"

void zp_api_connect(zp_unit *unit) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, ZP_API_SYMBOL);
    if (!function || LLVMIsDeclaration(function)) return;
    if (LLVMGetNamedFunction(unit->module, ZP_TAP_SYMBOL))
        zp_build_note_add(unit, ZP_NOTE_TAPS, "", "");
    if (LLVMGetNamedFunction(unit->module, ZP_SCOPE_SYMBOL))
        zp_build_note_add(unit, ZP_NOTE_SCOPED_SPANS, "", "");
    LLVMValueRef end = LLVMGetBasicBlockTerminator(LLVMGetLastBasicBlock(function));
    LLVMTypeRef result = LLVMTypeOf(LLVMGetOperand(end, 0));

    LLVMValueRef offset = LLVMConstInt(unit->i64, offsetof(zp_probe_table, api), false);
    LLVMValueRef table = LLVMConstBitCast(zp_ir_table(unit), unit->pointer);
    LLVMValueRef slot = LLVMConstBitCast(LLVMConstInBoundsGEP2(unit->i8, table, &offset, 1),
                                         LLVMPointerType(result, 0));
    zp_ir_build_before(unit, end);
    LLVMSetOperand(end, 0, LLVMBuildLoad2(unit->builder, result, slot, ""));
}

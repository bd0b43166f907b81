#include "whole_probes.h"

#include <string.h>

static LLVMValueRef build_probe(zp_unit *unit, LLVMTypeRef result, zp_whole_probe probe,
                                LLVMValueRef *arguments, unsigned count) {
    return zp_ir_build_probe(unit, result, probe.code, probe.constraints, arguments, count, true);
}

/* An attribute tells a probe from other assembly, and stays with it through the optimizer. */
#define ENTRY_LABEL "zprof-entry"
#define MOVE_LABEL "zprof-move"

static void add_label(zp_unit *unit, LLVMValueRef probe, const char *label) {
    LLVMAddCallSiteAttribute(
        probe, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(unit->context, label, (unsigned)strlen(label), "", 0));
}

static bool has_label(LLVMValueRef instruction, const char *label) {
    return LLVMIsACallInst(instruction) &&
           LLVMGetCallSiteStringAttribute(instruction, LLVMAttributeFunctionIndex, label,
                                          (unsigned)strlen(label));
}

bool zp_read_entry(LLVMValueRef instruction, zp_entry_probe *entry) {
    if (!has_label(instruction, ENTRY_LABEL)) return false;
    *entry = (zp_entry_probe){LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1),
                              LLVMGetOperand(instruction, 2), LLVMGetOperand(instruction, 3)};
    return true;
}

LLVMValueRef zp_read_move(LLVMValueRef instruction) {
    return has_label(instruction, MOVE_LABEL) ? LLVMGetOperand(instruction, 0) : NULL;
}

zp_positions zp_build_enter(zp_unit *unit, const zp_call_function *function,
                            LLVMValueRef constant) {
    size_t slot_offset = ZP_CALL_NODE_CHILDREN + function->slot * sizeof(int32_t);
    LLVMValueRef arguments[] = {
        constant,
        LLVMConstInt(unit->i64, function->id, false),
        LLVMConstInt(unit->i32, slot_offset, false),
        LLVMConstInt(unit->i32, function->weight, false),
    };
    LLVMValueRef pair =
        build_probe(unit, zp_words_type(unit, 2), unit->target->calls->enter, arguments, 4);
    add_label(unit, pair, ENTRY_LABEL);
    LLVMValueRef caller = zp_word_of(unit, pair, 0);
    return (zp_positions){caller, zp_word_of(unit, pair, 1)};
}

void zp_build_move(zp_unit *unit, LLVMValueRef position) {
    add_label(unit, build_probe(unit, unit->nothing, unit->target->calls->move, &position, 1),
              MOVE_LABEL);
}

void zp_build_move_to_root(zp_unit *unit) {
    build_probe(unit, unit->nothing, unit->target->calls->move_to_root, NULL, 0);
}

LLVMValueRef zp_build_locate(zp_unit *unit) {
    return build_probe(unit, unit->i64, unit->target->calls->locate, NULL, 0);
}

static void add_stub(zp_unit *unit, const char *name, size_t routine_offset) {
    if (LLVMGetNamedFunction(unit->module, name)) return;
    zp_assembly code = {0};
    bool must_enter = routine_offset == offsetof(zp_probe_table, calls.count);
    unit->target->calls->write_stub(&code, routine_offset, must_enter);
    zp_ir_assembly_function(unit, name, LLVMFunctionType(unit->nothing, NULL, 0, false), code.text);
}

void zp_add_call_stubs(zp_unit *unit) {
    zp_ir_table(unit);
    add_stub(unit, ZP_CALL_STUB("enter"), offsetof(zp_probe_table, calls.enter));
    add_stub(unit, ZP_CALL_STUB("move"), offsetof(zp_probe_table, calls.move));
    add_stub(unit, ZP_CALL_STUB("locate"), offsetof(zp_probe_table, calls.locate));
    add_stub(unit, ZP_CALL_STUB("count"), offsetof(zp_probe_table, calls.count));
}

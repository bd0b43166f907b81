#include "core/unwind/exact.h"

#include "core/unwind/modules.h"

bool zp_unwind_by_tables(uintptr_t pc, zp_registers *frame) {
    const zp_module *module = zp_module_at(pc - 1);
    return module && zp_eh_frame_unwind(&module->unwind, pc - 1, frame);
}

static bool evaluate(zp_formula formula, const zp_registers *frame, uintptr_t *value) {
    if (formula.base >= ZP_REGISTER_COUNT || !zp_register_get(frame, formula.base, value))
        return false;
    for (unsigned i = 0;; i++) {
        *value += (uintptr_t)(intptr_t)formula.offsets[i];
        if (i == formula.loads) return true;
        if (!frame->load(frame->stack, *value, value)) return false;
    }
}

bool zp_unwind_by_code(uintptr_t pc, bool is_in_call, zp_registers *frame) {
    const zp_module *module = zp_module_at(pc - 1);
    zp_return found;
    if (!module ||
        !zp_code_find_return(zp_module_code(module, pc - 1), pc - !is_in_call, is_in_call, &found))
        return false;
    zp_registers caller = {.load = frame->load, .stack = frame->stack};
    uintptr_t value;
    for (unsigned number = 0; number < ZP_REGISTER_COUNT; number++)
        if (evaluate(found.registers[number], frame, &value))
            zp_register_set(&caller, number, value);
    if (!zp_register_get(&caller, ZP_REGISTER_SP, &value) ||
        !(ZP_HAS_LINK_REGISTER ? zp_register_get(&caller, ZP_REGISTER_LINK, &value)
                               : frame->load(frame->stack, value - sizeof value, &value)))
        return false;
    zp_register_set(&caller, ZP_RETURN_ADDRESS_COLUMN, zp_code_address(value));
    *frame = caller;
    return true;
}

/* Where the caller's value of a register is from the CFA: 0 if it is in the register itself. */
static bool find_saved(const zp_return *found, unsigned number, int64_t *offset) {
    zp_formula cfa = found->registers[ZP_REGISTER_SP], value = found->registers[number];
    bool is_kept = value.base == number && !value.loads && !value.offsets[0];
    *offset = is_kept ? 0 : (int64_t)value.offsets[0] - cfa.offsets[0];
    return is_kept || (value.base == cfa.base && value.loads == 1 && !value.offsets[1] && *offset);
}

zp_rule zp_rule_of_return(const zp_return *found) {
    zp_formula cfa = found->registers[ZP_REGISTER_SP];
    int64_t return_offset = -8, fp_offset;
    zp_rule rule = {.kind = ZP_RULE_COMPLEX};
    if (!cfa.loads && find_saved(found, ZP_REGISTER_FP, &fp_offset) &&
        (!ZP_HAS_LINK_REGISTER || find_saved(found, ZP_REGISTER_LINK, &return_offset)))
        rule = zp_register_rule(cfa.base, cfa.offsets[0], return_offset, fp_offset);
    rule.kind = rule.kind == ZP_RULE_COMPLEX ? ZP_RULE_COMPLEX_CODE : ZP_RULE_CODE + cfa.base;
    return rule;
}

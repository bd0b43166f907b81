/* The part of a copy probe that is the same on every processor: the constant that describes its
 * site, and the attributes that keep it from changing what the optimizer does. */
#include "copy_code.h"

#include "target/target.h"

#include <stdio.h>
#include <string.h>

static LLVMValueRef finish_probe(zp_unit *unit, LLVMValueRef probe, int inline_cost) {
    zp_ir_table(unit);
    static const char *const attributes[] = {"nomerge", "nofree", "nosync"};
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++)
        zp_ir_add_attribute(unit, probe, attributes[i]);

    static const char key[] = "call-inline-cost";
    char cost[16];
    int digits = snprintf(cost, sizeof cost, "%d", inline_cost);
    LLVMAddCallSiteAttribute(
        probe, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(unit->context, key, sizeof key - 1, cost, (unsigned)digits));
    return probe;
}

static LLVMValueRef site_constant(zp_unit *unit, uint8_t flags, const char *type) {
    char site[sizeof(zp_copy_site) + ZP_COPY_TYPE_BYTES] = {(char)flags};
    snprintf(site + offsetof(zp_copy_site, type), ZP_COPY_TYPE_BYTES, "%s", type);
    return zp_ir_constant(unit, site, sizeof(zp_copy_site) + strlen(site + 1) + 1, 1);
}

void zp_build_bytewise_copy(zp_unit *unit, const char *type, LLVMValueRef length) {
    LLVMValueRef site = site_constant(unit, 0, type);
    length = LLVMBuildZExtOrBitCast(unit->builder, length, unit->i64, "");
    finish_probe(unit, unit->target->copies->bytewise(unit, site, length), 0);
}

LLVMValueRef zp_build_copy_begin(zp_unit *unit, const char *type, uint64_t size_bytes,
                                 bool always_walk) {
    uint8_t flags = ZP_COPY_CONSTRUCTOR | (always_walk ? ZP_COPY_ALWAYS_WALK : 0);
    LLVMValueRef site = site_constant(unit, flags, type);
    LLVMValueRef length = LLVMConstInt(unit->i64, size_bytes, false);
    return finish_probe(unit, unit->target->copies->begin(unit, site, length), 0);
}

void zp_build_copy_end(zp_unit *unit, LLVMValueRef begun, int inline_cost) {
    finish_probe(unit, unit->target->copies->end(unit, begun), inline_cost);
}

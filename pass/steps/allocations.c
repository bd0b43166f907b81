/* Allocation probes. The agent's hooks cannot see an allocator that is linked into the program, so
 * each direct call that the optimizer left goes through a thunk instead:
 *
 *     if (table.call_allocator) goto *table.call_allocator;  else goto *the real function;
 *
 * The thunk takes the place of the PLT stub and only jumps, so the return address is untouched. */
#include "steps.h"

#include "abi/allocators.h"
#include "abi/probes.h"
#include "ir/build_notes.h"
#include "target/target.h"

#include <stdio.h>
#include <string.h>

#define SEALED_KEY "zprof-sealed"

#define ALLOCATOR_ROW(id, symbol, shape, name) {#symbol, ZP_SHAPE_##shape},
static const struct {
    const char *symbol;
    zp_allocator_shape shape;
} allocators[] = {ZP_ALLOCATORS(ALLOCATOR_ROW)};

typedef void call_visitor(zp_unit *unit, LLVMValueRef call, zp_allocator allocator);

/* A program may have a function of its own by such a name, with other parameters. */
static bool passes_four_words_at_most(LLVMValueRef call) {
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i)));
        if (kind != LLVMIntegerTypeKind && kind != LLVMPointerTypeKind) return false;
    }
    return count >= 1 && count <= 4 && LLVMGetInstructionCallConv(call) == LLVMCCallConv;
}

static bool is_pointer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

/* Unlike malloc, a name such as tc_new is anyone's to take, so its types must fit too. */
static bool fits_shape(const zp_unit *unit, LLVMValueRef function, zp_allocator_shape shape) {
    static const char *const parameters_of[] = {
        [ZP_SHAPE_SIZE] = "n",        [ZP_SHAPE_COUNT_SIZE] = "nn",
        [ZP_SHAPE_ALIGN_SIZE] = "nn", [ZP_SHAPE_OUT_ALIGN_SIZE] = "pnn",
        [ZP_SHAPE_RESIZE] = "pn",     [ZP_SHAPE_RESIZE_COUNT] = "pnn",
        [ZP_SHAPE_RELEASE] = "p"};
    const char *wanted = parameters_of[shape];
    if (LLVMCountParams(function) < strlen(wanted) || LLVMCountParams(function) > 4) return false;
    for (unsigned i = 0; wanted[i]; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        if (wanted[i] == 'p' ? !is_pointer(type) : type != unit->i64) return false;
    }
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (shape == ZP_SHAPE_RELEASE) return result == unit->nothing;
    return shape == ZP_SHAPE_OUT_ALIGN_SIZE || is_pointer(result);
}

/* The module's function for that entry point, or NULL. */
static LLVMValueRef entry_point(const zp_unit *unit, zp_allocator allocator) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, allocators[allocator].symbol);
    bool is_foreign = function && allocator >= ZP_STANDARD_ALLOCATOR_COUNT &&
                      !fits_shape(unit, function, allocators[allocator].shape);
    return is_foreign ? NULL : function;
}

static void visit_calls_of(zp_unit *unit, LLVMValueRef callee, zp_allocator allocator,
                           call_visitor *visit) {
    for (LLVMUseRef use = LLVMGetFirstUse(callee), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef user = LLVMGetUser(use);
        if (zp_ir_is_call(user) && LLVMGetCalledValue(user) == callee &&
            passes_four_words_at_most(user))
            visit(unit, user, allocator);
    }
}

static void visit_allocator_calls(zp_unit *unit, call_visitor *visit) {
    for (zp_allocator allocator = 0; allocator < ZP_ALLOCATOR_COUNT; allocator++) {
        LLVMValueRef function = entry_point(unit, allocator);
        if (!function || LLVMGetLinkage(function) == LLVMInternalLinkage) continue;
        visit_calls_of(unit, function, allocator, visit);
    }
}

/* Two calls merged into one would belong to neither's line. */
static void keep_apart(zp_unit *unit, LLVMValueRef call, zp_allocator allocator) {
    if (allocators[allocator].shape != ZP_SHAPE_RELEASE) zp_ir_add_attribute(unit, call, "nomerge");
}

static bool is_allocator_name(LLVMValueRef function) {
    for (zp_allocator allocator = 0; allocator < ZP_ALLOCATOR_COUNT; allocator++)
        if (strcmp(zp_ir_name(function), allocators[allocator].symbol) == 0) return true;
    return false;
}

/* Whether the module's allocator hands requests on to another, as an operator new that only counts
 * does. A pool that takes chunks of a fixed size does not. */
static bool forwards_requests(const zp_unit *unit) {
    for (zp_allocator allocator = 0; allocator < ZP_ALLOCATOR_COUNT; allocator++) {
        LLVMValueRef callee = entry_point(unit, allocator);
        if (!callee || !LLVMIsDeclaration(callee) ||
            allocators[allocator].shape == ZP_SHAPE_RELEASE)
            continue;
        for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef call = LLVMGetUser(use);
            if (zp_ir_is_call(call) && !LLVMIsConstant(LLVMGetOperand(call, 0)) &&
                is_allocator_name(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))))
                return true;
        }
    }
    return false;
}

/* An allocator that is defined beside its callers must be neither inlined nor stripped of an
 * argument that it ignores. The optimizer does neither to a weak function, so it is weak meanwhile.
 */
static void seal_definitions(zp_unit *unit) {
    for (zp_allocator allocator = 0; allocator < ZP_ALLOCATOR_COUNT; allocator++) {
        LLVMValueRef function = entry_point(unit, allocator);
        if (!function || LLVMIsDeclaration(function) ||
            LLVMGetLinkage(function) != LLVMExternalLinkage)
            continue;
        LLVMSetLinkage(function, LLVMWeakAnyLinkage);
        zp_ir_add_setting(unit, function, SEALED_KEY, "");
    }
}

static void unseal_definitions(zp_unit *unit) {
    for (zp_allocator allocator = 0; allocator < ZP_ALLOCATOR_COUNT; allocator++) {
        LLVMValueRef function = entry_point(unit, allocator);
        if (function &&
            LLVMGetStringAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                          SEALED_KEY, strlen(SEALED_KEY)))
            LLVMSetLinkage(function, LLVMExternalLinkage);
    }
}

void zp_allocations_keep_apart(zp_unit *unit) {
    /* One that forwards is counted when inlined too, and so is optimized as in a plain build. */
    if (!forwards_requests(unit)) seal_definitions(unit);
    visit_allocator_calls(unit, keep_apart);
}

static LLVMValueRef thunk_for(zp_unit *unit, LLVMValueRef function, zp_allocator allocator) {
    const char *symbol = allocators[allocator].symbol;
    char name[128];
    snprintf(name, sizeof name, ZP_SYMBOL_PREFIX "%s", symbol);
    LLVMValueRef thunk = LLVMGetNamedFunction(unit->module, name);
    if (thunk) return thunk;

    zp_assembly code = {0};
    unit->target->write_allocator_thunk(&code, symbol, allocator);
    zp_ir_table(unit);
    zp_llvm_keep(unit->module, function);
    return zp_ir_assembly_function(unit, name, LLVMGlobalGetValueType(function), code.text);
}

static void redirect(zp_unit *unit, LLVMValueRef call, zp_allocator allocator) {
    zp_llvm_set_callee(call, thunk_for(unit, LLVMGetCalledValue(call), allocator));
    keep_apart(unit, call, allocator);
    /* `return malloc(n)` as a jump would charge the block to the caller's caller. */
    if (allocators[allocator].shape != ZP_SHAPE_RELEASE) zp_llvm_forbid_tail_call(call);
}

/* A program may also hand these to a library as pointers. The thunk names the function only in its
 * assembly, so it can take every use. */
static void cover_prefixed_allocators(zp_unit *unit) {
    bool has_any = false;
    for (zp_allocator id = ZP_STANDARD_ALLOCATOR_COUNT; id < ZP_ALLOCATOR_COUNT; id++) {
        LLVMValueRef function = entry_point(unit, id);
        if (!function || !LLVMGetFirstUse(function)) continue;
        has_any = true;
        if (!LLVMIsDeclaration(function) || LLVMGetLinkage(function) != LLVMExternalLinkage)
            continue;
        visit_calls_of(unit, function, id, redirect);
        LLVMReplaceAllUsesWith(function, thunk_for(unit, function, id));
        zp_llvm_keep(unit->module, function);
    }
    if (has_any) zp_build_note_add(unit, ZP_NOTE_PREFIXED_ALLOCATOR, "", "");
}

void zp_allocations_probe(zp_unit *unit) {
    unseal_definitions(unit);
    cover_prefixed_allocators(unit);
    visit_allocator_calls(unit, redirect);
}

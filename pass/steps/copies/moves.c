/* The memcpy of a move is usually in a helper, which is inlined into the move, which is inlined
 * into its caller. So each call of a move gets a tag (shim.h), which the inliner hands on to all
 * that it inlines there. A move that is not inlined is known by an attribute. Neither needs debug
 * information, or changes what the optimizer does. */
#include "moves.h"

#include "copy_functions.h"
#include "steps/steps.h"

#include <string.h>

#define MOVE_TAG "zprof.in.move"
#define COPY_TAG "zprof.in.copy"
#define MOVE_FUNCTION_KEY "zprof-moves"
#define LEADS_TO_COPY_KEY "zprof-leads-to-copy"

enum { MAX_HELPER_DEPTH = 16 };

static bool is_in_std(LLVMValueRef function) {
    return zp_ir_name_starts(function, "_ZSt") || zp_ir_name_starts(function, "_ZNSt") ||
           zp_ir_name_starts(function, "_ZNKSt");
}

static bool is_library_move(LLVMValueRef function) {
    /* Parts of symbols: libstdc++'s first, then libc++'s. */
    static const char *const names[] = {"12__relocate_a", "34__uninitialized_move_if_noexcept_a",
                                        "26__swap_out_circular_buffer"};
    if (!is_in_std(function)) return false;
    const char *symbol = zp_ir_name(function);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(symbol, names[i])) return true;
    return zp_ir_name_starts(function, "_ZNSt7__cxx1112basic_stringI") && strstr(symbol, "E4swapE");
}

static void tag_if_move(zp_unit *unit, LLVMValueRef function) {
    if (!is_library_move(function) && !zp_is_move_function(function)) return;
    if (LLVMIsAFunction(function)) zp_ir_add_setting(unit, function, MOVE_FUNCTION_KEY, "");
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (zp_ir_callee(LLVMGetUser(use)) == function) zp_llvm_add_tag(LLVMGetUser(use), MOVE_TAG);
}

void zp_moves_tag(zp_unit *unit) {
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function))
        tag_if_move(unit, function);
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(unit->module); alias;
         alias = LLVMGetNextGlobalAlias(alias))
        tag_if_move(unit, alias);
}

void zp_moves_tag_copy(LLVMValueRef call) {
    zp_llvm_add_tag(call, COPY_TAG);
}

bool zp_is_part_of_move(LLVMValueRef call) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    return (zp_llvm_has_tag(call, MOVE_TAG) ||
            zp_ir_has_setting(function, MOVE_FUNCTION_KEY, "")) &&
           !zp_llvm_has_tag(call, COPY_TAG);
}

/* The function that `instruction` calls, if a move may use a clone in its place; or NULL. */
static LLVMValueRef shared_helper(LLVMValueRef instruction) {
    LLVMValueRef callee = zp_ir_is_call(instruction) ? LLVMGetCalledValue(instruction) : NULL;
    if (!callee || !LLVMIsAFunction(callee) || LLVMIsDeclaration(callee) || !is_in_std(callee))
        return NULL;
    bool is_decided =
        zp_ir_has_setting(callee, MOVE_FUNCTION_KEY, "") || zp_llvm_has_tag(instruction, COPY_TAG);
    return is_decided ? NULL : callee;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_HELPER_DEPTH */
static bool leads_to_copy(zp_unit *unit, LLVMValueRef helper,
                          bool (*is_counted)(LLVMValueRef instruction), unsigned depth) {
    if (zp_ir_has_setting(helper, LEADS_TO_COPY_KEY, "yes")) return true;
    if (zp_ir_has_setting(helper, LEADS_TO_COPY_KEY, "no") || depth > MAX_HELPER_DEPTH)
        return false;
    zp_ir_add_setting(unit, helper, LEADS_TO_COPY_KEY, "no");
    ZP_EACH_BLOCK(block, helper) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            LLVMValueRef next = shared_helper(instruction);
            if (next ? leads_to_copy(unit, next, is_counted, depth + 1) : is_counted(instruction)) {
                zp_ir_add_setting(unit, helper, LEADS_TO_COPY_KEY, "yes");
                return true;
            }
        }
    }
    return false;
}

/* Clones are added at the module's end, so this loop comes to their calls too. */
void zp_moves_separate(zp_unit *unit, bool (*is_counted)(LLVMValueRef instruction)) {
    ZP_EACH_FUNCTION(function, unit) {
        ZP_EACH_BLOCK(block, function) {
            ZP_EACH_INSTRUCTION(instruction, block) {
                LLVMValueRef helper = shared_helper(instruction);
                if (!helper || !zp_is_part_of_move(instruction) ||
                    !leads_to_copy(unit, helper, is_counted, 0))
                    continue;
                LLVMValueRef clone = zp_llvm_local_clone(helper, ".moving");
                zp_ir_add_setting(unit, clone, MOVE_FUNCTION_KEY, "");
                zp_llvm_set_callee(instruction, clone);
            }
        }
    }
}

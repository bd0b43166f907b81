#include "light_calls.h"

#include "whole_probes.h"

#define BLOCK_LIMIT 32
#define DEPTH_LIMIT 8
#define SHORT_COPY_BYTES 128

/* A search of the code between an entry probe and its exits. */
typedef struct {
    size_t instruction_count, block_count;
    struct {
        LLVMBasicBlockRef block;
        LLVMValueRef inside; /* the entry probe of the innermost call at its start */
        bool is_open;
        unsigned edge_count; /* that the search has come in by */
    } blocks[BLOCK_LIMIT];
    zp_light_contents *contents;
} search;

/* The calls that one place is inside, outermost first. */
typedef struct {
    LLVMValueRef entries[DEPTH_LIMIT];
    size_t depth;
} nesting;

static bool is_exit_of(LLVMValueRef instruction, LLVMValueRef entry) {
    LLVMValueRef position = zp_read_move(instruction);
    return position && LLVMIsAExtractValueInst(position) && LLVMGetOperand(position, 0) == entry &&
           *LLVMGetIndices(position) == 0;
}

/* Its positions must go nowhere but to its exits, since a light call may have none to give. */
static bool is_used_plainly(LLVMValueRef entry) {
    for (LLVMUseRef use = LLVMGetFirstUse(entry); use; use = LLVMGetNextUse(use)) {
        if (!LLVMIsAExtractValueInst(LLVMGetUser(use))) return false;
        for (LLVMUseRef next = LLVMGetFirstUse(LLVMGetUser(use)); next; next = LLVMGetNextUse(next))
            if (!is_exit_of(LLVMGetUser(next), entry)) return false;
    }
    return true;
}

static bool is_brief_intrinsic(LLVMValueRef call) {
    LLVMValueRef callee = zp_ir_callee(call);
    if (!callee || !zp_ir_name_starts(callee, "llvm.")) return false;
    if (!LLVMIsAMemIntrinsic(call)) return true;
    LLVMValueRef length = LLVMGetOperand(call, 2);
    return LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) <= SHORT_COPY_BYTES;
}

static bool never_returns(LLVMValueRef call) {
    return LLVMIsACallInst(call) && LLVMIsAUnreachableInst(LLVMGetNextInstruction(call));
}

static bool enter_inner(nesting *calls, LLVMValueRef instruction, LLVMValueRef id) {
    zp_entry_probe outer;
    zp_read_entry(calls->entries[calls->depth - 1], &outer);
    /* A function under itself would match its own node. */
    if (calls->depth == DEPTH_LIMIT || id == outer.id || !is_used_plainly(instruction))
        return false;
    calls->entries[calls->depth++] = instruction;
    return true;
}

static bool pass_instruction(search *all, nesting *calls, LLVMValueRef instruction) {
    if (LLVMIsADbgInfoIntrinsic(instruction)) return true;
    if (++all->instruction_count > ZP_LIGHT_INSTRUCTION_LIMIT) return false;
    if (!zp_ir_is_call(instruction) || is_brief_intrinsic(instruction)) return true;
    if (is_exit_of(instruction, calls->entries[calls->depth - 1])) {
        calls->depth--;
        return true;
    }
    if (calls->depth == 1) all->contents->items[all->contents->count++] = instruction;
    zp_entry_probe inner;
    if (zp_read_entry(instruction, &inner)) return enter_inner(calls, instruction, inner.id);
    return never_returns(instruction);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than BLOCK_LIMIT */
static bool pass_from(search *all, nesting calls, LLVMValueRef instruction);

static bool pass_block(search *all, nesting calls, LLVMBasicBlockRef block) {
    LLVMValueRef inside = calls.entries[calls.depth - 1];
    size_t i = 0;
    while (i < all->block_count && all->blocks[i].block != block) i++;
    if (i == BLOCK_LIMIT || block == LLVMGetInstructionParent(calls.entries[0])) return false;
    all->blocks[i].edge_count++;
    if (i < all->block_count) return !all->blocks[i].is_open && all->blocks[i].inside == inside;
    all->block_count++;
    all->blocks[i].block = block;
    all->blocks[i].inside = inside;
    all->blocks[i].is_open = true;
    bool passed = pass_from(all, calls, LLVMGetFirstInstruction(block));
    all->blocks[i].is_open = false;
    return passed;
}

static bool pass_from(search *all, nesting calls, LLVMValueRef instruction) {
    for (; !LLVMIsATerminatorInst(instruction); instruction = LLVMGetNextInstruction(instruction)) {
        if (!pass_instruction(all, &calls, instruction)) return false;
        if (!calls.depth) return true;
    }
    if (LLVMIsAUnreachableInst(instruction)) return true;
    if (!LLVMIsABranchInst(instruction) && !LLVMIsASwitchInst(instruction)) return false;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(instruction); i++)
        if (!pass_block(all, calls, LLVMGetSuccessor(instruction, i))) return false;
    return true;
}
/* NOLINTEND(misc-no-recursion) */

static unsigned count_edges_into(LLVMBasicBlockRef block) {
    unsigned count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block)); use;
         use = LLVMGetNextUse(use))
        count++;
    return count;
}

bool zp_call_is_light(LLVMValueRef entry, zp_light_contents *contents) {
    search all = {.contents = contents};
    contents->count = 0;
    if (!is_used_plainly(entry) ||
        !pass_from(&all, (nesting){{entry}, 1}, LLVMGetNextInstruction(entry)))
        return false;
    /* The optimizer may have shared a block with code outside the call. */
    for (size_t i = 0; i < all.block_count; i++)
        if (all.blocks[i].edge_count != count_edges_into(all.blocks[i].block)) return false;
    return true;
}

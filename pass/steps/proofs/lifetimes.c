/* Follows control flow from an instruction to the end of an object's life. Every edge counts: back
 * to the head of a loop, and into the code that runs when a call throws. */
#include "prover.h"

#include "effects/signatures.h"

#include <stdlib.h>

bool zp_destroys(LLVMValueRef instruction, LLVMValueRef object) {
    LLVMValueRef callee = zp_called_function(instruction);
    return callee && LLVMGetNumArgOperands(instruction) == 1 &&
           zp_ir_without_casts(LLVMGetOperand(instruction, 0)) == object &&
           zp_is_destructor(callee);
}

static void add_successor(LLVMBasicBlockRef block, zp_map *seen, zp_instructions *starts) {
    if (!(*zp_map_at(seen, (uintptr_t)block))++) ZP_PUSH(starts, LLVMGetFirstInstruction(block));
}

static void add_successors(LLVMValueRef terminator, zp_map *seen, zp_instructions *starts) {
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        add_successor(LLVMGetSuccessor(terminator, i), seen, starts);
}

zp_instructions zp_instructions_after(LLVMValueRef start, bool with_handler, LLVMValueRef object,
                                      LLVMValueRef end) {
    zp_instructions found = {0}, starts = {0};
    zp_map seen = {0};
    if (!LLVMIsAInvokeInst(start))
        ZP_PUSH(&starts, LLVMGetNextInstruction(start));
    else if (with_handler)
        add_successors(start, &seen, &starts);
    else
        add_successor(LLVMGetNormalDest(start), &seen, &starts);
    while (starts.count) {
        for (LLVMValueRef at = starts.items[--starts.count];
             at && at != end && !zp_destroys(at, object); at = LLVMGetNextInstruction(at)) {
            ZP_PUSH(&found, at);
            if (LLVMIsATerminatorInst(at)) add_successors(at, &seen, &starts);
        }
    }
    free((void *)starts.items);
    zp_map_free(&seen);
    return found;
}

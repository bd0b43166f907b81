/* Makes the call probes cheaper, once inlining is over.
 *
 * Until then a probe is one instruction, so that it does not sway the optimizer. Here it becomes a
 * usual half and a rare one, which the code generator moves out of the way, and tiny inlined calls
 * become light (abi/calls.h). */
#include "steps/steps.h"

#include "light_calls.h"
#include "whole_probes.h"

#include <stdlib.h>

typedef struct {
    LLVMValueRef instruction;
    zp_entry_probe entry;
    size_t outer; /* 1 + the index of the light call that it is directly inside, or 0 */
    bool is_entry, is_light, is_done;
    LLVMValueRef node; /* of a light call, once it is done */
} call_site;

typedef struct {
    zp_unit *unit;
    const zp_target_quick_calls *quick;
    call_site *sites; /* every call in the function, probes included */
    size_t count;
} tuning;

typedef struct {
    LLVMBasicBlockRef rare, usual, rest;
} fork_in_code;

/* Puts two empty ways before `instruction`. */
static fork_in_code fork_before(zp_unit *unit, LLVMValueRef instruction, LLVMValueRef is_rare) {
    LLVMBasicBlockRef start = LLVMGetInstructionParent(instruction);
    fork_in_code ways = {.rest = zp_llvm_split_block(instruction)};
    ways.usual = LLVMInsertBasicBlockInContext(unit->context, ways.rest, "");
    ways.rare = LLVMInsertBasicBlockInContext(unit->context, ways.rest, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(start));
    LLVMPositionBuilderAtEnd(unit->builder, start);
    LLVMValueRef branch = LLVMBuildCondBr(unit->builder, is_rare, ways.rare, ways.usual);
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(unit->context, "branch_weights", 14),
                                 LLVMValueAsMetadata(LLVMConstInt(unit->i32, 1, false)),
                                 LLVMValueAsMetadata(LLVMConstInt(unit->i32, 2000, false))};
    LLVMSetMetadata(
        branch, LLVMGetMDKindIDInContext(unit->context, "prof", 4),
        LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, weights, 3)));
    LLVMPositionBuilderAtEnd(unit->builder, ways.usual);
    LLVMBuildBr(unit->builder, ways.rest);
    LLVMPositionBuilderAtEnd(unit->builder, ways.rare);
    LLVMBuildBr(unit->builder, ways.rest);
    return ways;
}

static void build_in(zp_unit *unit, LLVMBasicBlockRef way) {
    zp_ir_build_before(unit, LLVMGetBasicBlockTerminator(way));
}

static LLVMValueRef join(zp_unit *unit, fork_in_code ways, LLVMValueRef rare, LLVMValueRef usual) {
    LLVMValueRef joined = LLVMBuildPhi(unit->builder, unit->i64, "");
    LLVMAddIncoming(joined, (LLVMValueRef[]){rare, usual},
                    (LLVMBasicBlockRef[]){ways.rare, ways.usual}, 2);
    return joined;
}

/* The entry probe stays, with no users, until the function is done. */
static void replace_positions(zp_unit *unit, LLVMValueRef entry, zp_positions positions) {
    LLVMValueRef pair = LLVMGetUndef(LLVMTypeOf(entry));
    pair = LLVMBuildInsertValue(unit->builder, pair, positions.caller, 0, "");
    pair = LLVMBuildInsertValue(unit->builder, pair, positions.own, 1, "");
    for (LLVMUseRef use = LLVMGetFirstUse(entry); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAExtractValueInst(user))
            LLVMReplaceAllUsesWith(user, *LLVMGetIndices(user) ? positions.own : positions.caller);
    }
    LLVMReplaceAllUsesWith(entry, pair);
}

/* NOLINTNEXTLINE(misc-no-recursion): light calls nest only a few deep */
static void tune_entry(tuning *self, call_site *site) {
    if (site->is_done) return;
    zp_unit *unit = self->unit;
    call_site *outer = site->outer ? &self->sites[site->outer - 1] : NULL;
    if (outer) tune_entry(self, outer);
    zp_ir_build_before(unit, site->instruction);
    zp_lookup found =
        outer ? self->quick->look_up_under(unit, &site->entry, &outer->entry, outer->node)
              : self->quick->look_up(unit, &site->entry, site->is_light);
    fork_in_code ways = fork_before(unit, site->instruction, found.has_missed);
    build_in(unit, ways.usual);
    (site->is_light ? self->quick->count : self->quick->enter)(unit, &site->entry, &found);
    build_in(unit, ways.rare);
    LLVMValueRef parent = outer ? outer->node : LLVMConstNull(unit->i64);
    zp_positions slow =
        self->quick->enter_slowly(unit, &site->entry, site->is_light ? parent : NULL);
    zp_ir_build_before(unit, site->instruction);
    /* The exit of a light call needs a position only if its entry could not be light. */
    LLVMValueRef caller = join(unit, ways, slow.caller,
                               site->is_light ? LLVMGetUndef(unit->i64) : found.positions.caller);
    site->node = join(unit, ways, slow.own, found.positions.own);
    replace_positions(unit, site->instruction, (zp_positions){caller, site->node});
    site->is_done = true;
}

static void tune_move(tuning *self, call_site *site, LLVMValueRef position) {
    zp_unit *unit = self->unit;
    zp_ir_build_before(unit, site->instruction);
    LLVMValueRef thread = self->quick->find_thread(unit, site->is_light);
    fork_in_code ways =
        fork_before(unit, site->instruction, LLVMBuildIsNull(unit->builder, thread, ""));
    build_in(unit, ways.usual);
    if (!site->is_light) self->quick->set_position(unit, thread, position);
    build_in(unit, ways.rare);
    self->quick->move_slowly(unit, position);
    site->is_done = true;
}

/* What a light call calls must find the position there. */
static void move_before_call(tuning *self, const call_site *site) {
    zp_unit *unit = self->unit;
    zp_ir_build_before(unit, site->instruction);
    LLVMValueRef is_light =
        LLVMBuildIsNotNull(unit->builder, self->quick->find_thread(unit, true), "");
    build_in(unit, fork_before(unit, site->instruction, is_light).rare);
    self->quick->move_slowly(unit, self->sites[site->outer - 1].node);
}

static call_site *site_of(const tuning *self, LLVMValueRef instruction, size_t near) {
    for (size_t i = 0; i < self->count; i++) {
        call_site *site = &self->sites[(near + i) % self->count];
        if (site->instruction == instruction) return site;
    }
    return NULL;
}

static void make_light(tuning *self, size_t index, const zp_light_contents *contents) {
    call_site *site = &self->sites[index];
    site->is_light = true;
    for (size_t i = 0; i < contents->count; i++)
        site_of(self, contents->items[i], index)->outer = index + 1;
    for (LLVMUseRef use = LLVMGetFirstUse(site->instruction); use; use = LLVMGetNextUse(use))
        for (LLVMUseRef exit = LLVMGetFirstUse(LLVMGetUser(use)); exit; exit = LLVMGetNextUse(exit))
            site_of(self, LLVMGetUser(exit), index)->is_light = true;
}

/* The first entry is the function's own, which is always timed. Whatever is inside a light call
 * passes the same test, so it is light too. */
static void find_light_calls(tuning *self, LLVMValueRef function) {
    bool is_first = true;
    zp_light_contents contents;
    for (size_t i = 0; i < self->count; i++) {
        call_site *site = &self->sites[i];
        site->is_entry = zp_read_entry(site->instruction, &site->entry);
        if (!site->is_entry) continue;
        bool is_own = is_first && LLVMGetInstructionParent(site->instruction) ==
                                      LLVMGetEntryBasicBlock(function);
        if (!is_own && zp_call_is_light(site->instruction, &contents))
            make_light(self, i, &contents);
        is_first = false;
    }
}

static size_t list_calls(LLVMValueRef function, call_site *sites) {
    size_t count = 0;
    ZP_EACH_BLOCK(block, function) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            if (!LLVMIsACallInst(instruction) || LLVMIsADbgInfoIntrinsic(instruction)) continue;
            if (sites) sites[count].instruction = instruction;
            count++;
        }
    }
    return count;
}

/* A variable has a fixed place in the frame only while it is in the first block. */
static bool can_split_first_block(LLVMValueRef function) {
    bool has_called = false;
    ZP_EACH_INSTRUCTION(instruction, LLVMGetEntryBasicBlock(function)) {
        if (has_called && LLVMIsAAllocaInst(instruction)) return false;
        has_called |=
            LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
    }
    return true;
}

static void tune_function(zp_unit *unit, LLVMValueRef function) {
    tuning self = {unit, unit->target->quick_calls, NULL, list_calls(function, NULL)};
    self.sites = calloc(self.count + 1, sizeof *self.sites);
    if (!self.sites) return; /* the probes work as they are */
    list_calls(function, self.sites);
    find_light_calls(&self, function);
    /* From the end, so that each split of a block moves little. */
    for (size_t i = self.count; i--;)
        if (self.sites[i].is_entry) tune_entry(&self, &self.sites[i]);
    for (size_t i = self.count; i--;) {
        call_site *site = &self.sites[i];
        LLVMValueRef position = zp_read_move(site->instruction);
        if (position)
            tune_move(&self, site, position);
        else if (site->outer && !site->is_entry)
            move_before_call(&self, site);
        if (site->is_done) LLVMInstructionEraseFromParent(site->instruction);
    }
    free(self.sites);
}

void zp_calls_tune(zp_unit *unit) {
    /* Before link-time optimization, inlining is not over. */
    if (!(unit->options.calls || unit->options.taps.count) || zp_unit_awaits_lto(unit)) return;
    ZP_EACH_FUNCTION(function, unit) {
        if (!zp_ir_has_attribute(function, "optnone") && can_split_first_block(function))
            tune_function(unit, function);
    }
}

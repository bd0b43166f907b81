/* The x86-64 instructions of the call probes' two halves (target/target.h). The usual half names no
 * register, and only the rare one calls the agent. */
#include "x86_64.h"

#include <stdio.h>

#define TABLE(field) offsetof(zp_probe_table, calls.field)
#define STUB_SCRATCH "~{rcx},~{r11},~{flags}"
#define CODE_BYTES 512

static LLVMValueRef is_set(zp_unit *unit, LLVMValueRef word) {
    return LLVMBuildIsNotNull(unit->builder, word, "");
}

static size_t thread_field(bool is_light) {
    return is_light ? TABLE(light_thread_offset) : TABLE(thread_offset);
}

static LLVMValueRef find_thread(zp_unit *unit, bool is_light) {
    char code[CODE_BYTES];
    snprintf(code, sizeof code, "movq " ZP_TABLE_SYMBOL "+%zu(%%rip), $0", thread_field(is_light));
    return zp_ir_build_probe(unit, unit->i64, code, "=r", NULL, 0, false);
}

static zp_lookup look_up(zp_unit *unit, const zp_entry_probe *entry, bool is_light) {
    char code[CODE_BYTES];
    snprintf(code, sizeof code,
             "movq " ZP_TABLE_SYMBOL "+%zu(%%rip), $0\n"
             "cmpq $$1, $0\n"
             "jb 1f\n"
             "movq %%fs:%d($0), $1\n"
             "movslq ${6:c}($1), $2\n"
             "addq $1, $2\n"
             "movabsq $5, $3\n"
             "xorq %%fs:%d($0), $3\n"
             "cmpq $3, %d($2)\n"
             "1:",
             thread_field(is_light), ZP_CALL_THREAD_POSITION, ZP_CALL_THREAD_SALT,
             ZP_CALL_NODE_KEY);
    LLVMValueRef arguments[] = {entry->id, entry->slot_offset};
    LLVMValueRef words =
        zp_ir_build_probe(unit, zp_words_type(unit, 5), code, "=r,=r,=r,=r,={@ccne},i,i,~{flags}",
                          arguments, 2, false);
    return (zp_lookup){.thread = zp_word_of(unit, words, 0),
                       .positions = {zp_word_of(unit, words, 1), zp_word_of(unit, words, 2)},
                       .has_missed = is_set(unit, zp_word_of(unit, words, 4))};
}

/* Both keys have the same salt, so they differ as the ids do. */
static zp_lookup look_up_under(zp_unit *unit, const zp_entry_probe *entry,
                               const zp_entry_probe *outer, LLVMValueRef parent) {
    static_assert(ZP_CALL_NODE_KEY == 0, "the code reads it there");
    static const char code[] = "movslq ${4:c}($5), $0\n"
                               "addq $5, $0\n"
                               "movabsq $3, $1\n"
                               "xorq ($5), $1\n"
                               "cmpq $1, ($0)";
    LLVMValueRef arguments[] = {LLVMBuildXor(unit->builder, entry->id, outer->id, ""),
                                entry->slot_offset, parent};
    LLVMValueRef words = zp_ir_build_probe(unit, zp_words_type(unit, 3), code,
                                           "=&r,=&r,={@ccne},i,i,r,~{flags}", arguments, 3, false);
    return (zp_lookup){.positions.own = zp_word_of(unit, words, 0),
                       .has_missed = is_set(unit, zp_word_of(unit, words, 2))};
}

static void count(zp_unit *unit, const zp_entry_probe *entry, const zp_lookup *found) {
    char code[CODE_BYTES];
    snprintf(code, sizeof code, "movq %d($1), $0\naddq $2, %d($0)", ZP_CALL_NODE_COUNTERS,
             ZP_CALL_COUNTERS_CALLS);
    LLVMValueRef arguments[] = {found->positions.own, entry->weight};
    zp_ir_build_probe(unit, unit->i64, code, "=r,r,i,~{flags}", arguments, 2, false);
}

#define SET_POSITION "movq $1, %fs:" ZP_AT(ZP_CALL_THREAD_POSITION) "($0)"

static void enter(zp_unit *unit, const zp_entry_probe *entry, const zp_lookup *found) {
    count(unit, entry, found);
    zp_ir_build_probe(unit, unit->nothing,
                      "movq %rsp, " ZP_AT(ZP_CALL_NODE_FRAME) "($1)\n" SET_POSITION, "r,r",
                      (LLVMValueRef[]){found->thread, found->positions.own}, 2, false);
}

static void set_position(zp_unit *unit, LLVMValueRef thread, LLVMValueRef node) {
    zp_ir_build_probe(unit, unit->nothing, SET_POSITION, "r,r", (LLVMValueRef[]){thread, node}, 2,
                      false);
}

static zp_positions enter_slowly(zp_unit *unit, const zp_entry_probe *entry, LLVMValueRef parent) {
    LLVMValueRef arguments[] = {entry->constant, parent};
    LLVMValueRef pair = zp_ir_build_probe(
        unit, zp_words_type(unit, 2),
        parent ? "leaq ${2:c}(%rip), %rcx\ncallq " ZP_CALL_STUB("count")
               : "leaq ${2:c}(%rip), %rcx\ncallq " ZP_CALL_STUB("enter"),
        parent ? "={r10},={rax},i,1," STUB_SCRATCH : "={r10},={rax},i," STUB_SCRATCH, arguments,
        parent ? 2 : 1, true);
    return (zp_positions){zp_word_of(unit, pair, 0), zp_word_of(unit, pair, 1)};
}

static void move_slowly(zp_unit *unit, LLVMValueRef position) {
    zp_ir_build_probe(unit, unit->i64, "callq " ZP_CALL_STUB("move"),
                      "={rax},0,~{r10}," STUB_SCRATCH, &position, 1, true);
}

const zp_target_quick_calls zp_x86_64_quick_calls = {
    find_thread, look_up, look_up_under, count, enter, set_position, enter_slowly, move_slowly};

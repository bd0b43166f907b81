/* The aarch64 instructions of the call probes' two halves (target/target.h).
 *
 * An address takes two instructions, and an id up to four. A function's own probes run once for
 * each call, so they load what they need. Light calls matter in loops, so theirs take both as
 * operands, which the compiler can work out before the loop. */
#include "aarch64.h"

/* From the thread's `offset`, this leaves the zp_call_thread's address in $0, its position in
 * $1, the cached child in $2, that child's id in $3 and its counters in $4. $7 is the slot's
 * offset. */
#define FIND_CHILD(offset)                                                                         \
    "mrs $1, tpidr_el0\n"                                                                          \
    "add $0, $1, " offset "\n"                                                                     \
    "ldp $1, $5, [$0]\n"                                                                           \
    "ldrsw $2, [$1, #${7:c}]\n"                                                                    \
    "add $2, $1, $2\n"                                                                             \
    "ldp $3, $4, [$2]\n"                                                                           \
    "eor $3, $3, $5\n"

static LLVMValueRef differ(zp_unit *unit, LLVMValueRef one, LLVMValueRef other) {
    return LLVMBuildICmp(unit->builder, LLVMIntNE, one, other, "");
}

static LLVMValueRef find_thread(zp_unit *unit, bool is_light) {
    if (!is_light)
        return zp_ir_build_probe(unit, unit->i64, ZP_AARCH64_LOAD("$0", ZP_TABLE_SYMBOL), "=r",
                                 NULL, 0, false);
    zp_assembly code = {0};
    zp_assembly_add(&code, "ldr $0, [$1, #%zu]",
                    offsetof(zp_probe_table, calls.light_thread_offset));
    LLVMValueRef table = zp_ir_table(unit);
    return zp_ir_build_probe(unit, unit->i64, code.text, "=r,r", &table, 1, false);
}

/* LLVM before 17 cannot take the flags from aarch64 assembly, so the result is a word. */
static zp_lookup look_up(zp_unit *unit, const zp_entry_probe *entry, bool is_light) {
    zp_assembly code = {0};
    /* With no offset, $3 is then 0, which is no id; or the table's page, which is not 0. */
    if (is_light)
        zp_assembly_add(&code, "ldr $3, [$6, #%zu]\ncbz $3, 1f\n" FIND_CHILD("$3") "1:",
                        offsetof(zp_probe_table, calls.light_thread_offset));
    else
        zp_assembly_add(&code, "adrp $3, " ZP_TABLE_SYMBOL "\n"
                               "ldr $0, [$3, :lo12:" ZP_TABLE_SYMBOL "]\n"
                               "cbz $0, 1f\n" FIND_CHILD("$0")
                                   ZP_AARCH64_LOAD("$5", "${6:c}") "eor $3, $3, $5\n1:");
    LLVMValueRef arguments[] = {is_light ? zp_ir_table(unit) : entry->constant, entry->slot_offset};
    LLVMValueRef words = zp_ir_build_probe(
        unit, zp_words_type(unit, 6), code.text,
        is_light ? "=r,=r,=r,=r,=r,=r,r,i" : "=r,=r,=r,=r,=r,=r,i,i", arguments, 2, false);
    LLVMValueRef wanted = is_light ? entry->id : LLVMConstNull(unit->i64);
    return (zp_lookup){zp_word_of(unit, words, 0),
                       {zp_word_of(unit, words, 1), zp_word_of(unit, words, 2)},
                       zp_word_of(unit, words, 4),
                       differ(unit, zp_word_of(unit, words, 3), wanted)};
}

/* The salts cancel, and leave the difference of the two ids. */
static zp_lookup look_up_under(zp_unit *unit, const zp_entry_probe *entry,
                               const zp_entry_probe *outer, LLVMValueRef parent) {
    static const char code[] = "ldrsw $0, [$4, #${5:c}]\n"
                               "add $0, $4, $0\n"
                               "ldr $3, [$4]\n"
                               "ldp $1, $2, [$0]\n"
                               "eor $1, $1, $3";
    LLVMValueRef words = zp_ir_build_probe(unit, zp_words_type(unit, 4), code, "=&r,=r,=r,=r,r,i",
                                           (LLVMValueRef[]){parent, entry->slot_offset}, 2, false);
    LLVMValueRef wanted = LLVMBuildXor(unit->builder, entry->id, outer->id, "");
    return (zp_lookup){.positions.own = zp_word_of(unit, words, 0),
                       .counters = zp_word_of(unit, words, 2),
                       .has_missed = differ(unit, zp_word_of(unit, words, 1), wanted)};
}

/* The position stays, so a signal handler may count at the same node. The exclusive store fails
 * after one, and the addition is made again. */
static void count(zp_unit *unit, const zp_entry_probe *entry, const zp_lookup *found) {
    static const char code[] = "1: ldxr $0, [$2]\n"
                               "add $0, $0, #${3:c}\n"
                               "stxr ${1:w}, $0, [$2]\n"
                               "cbnz ${1:w}, 1b";
    zp_ir_build_probe(unit, zp_words_type(unit, 2), code, "=&r,=&r,r,i",
                      (LLVMValueRef[]){found->counters, entry->weight}, 2, false);
}

/* Once the child is the position, a signal handler counts at nodes below it.
 *
 * The stack pointer cannot be stored in one instruction, and the frame pointer serves as well: it
 * too is below all of the caller's frame. Giving up the link register has it set by now. */
static void enter(zp_unit *unit, const zp_entry_probe *entry, const zp_lookup *found) {
    // clang-format off
    static const char code[] = "str x29, [$2, #" ZP_AT(ZP_CALL_NODE_FRAME) "]\n"
                               "str $2, [$1]\n"
                               "ldr $0, [$3]\n"
                               "add $0, $0, #${4:c}\n"
                               "str $0, [$3]";
    // clang-format on
    LLVMValueRef arguments[] = {found->thread, found->positions.own, found->counters,
                                entry->weight};
    zp_ir_build_probe(unit, unit->i64, code, "=&r,r,r,r,i,~{lr}", arguments, 4, false);
}

static void set_position(zp_unit *unit, LLVMValueRef thread, LLVMValueRef node) {
    zp_ir_build_probe(unit, unit->i64, "mrs $0, tpidr_el0\nstr $2, [$0, $1]", "=&r,r,r",
                      (LLVMValueRef[]){thread, node}, 2, false);
}

static zp_positions enter_slowly(zp_unit *unit, const zp_entry_probe *entry, LLVMValueRef parent) {
    zp_assembly code = {0};
    zp_assembly_add(&code, ZP_AARCH64_ADDRESS("x13", "${2:c}") "bl %s",
                    parent ? ZP_CALL_STUB("count") : ZP_CALL_STUB("enter"));
    const char *constraints = parent ? "={x15},={x14},i,1," ZP_AARCH64_STUB_SCRATCH
                                     : "={x15},={x14},i," ZP_AARCH64_STUB_SCRATCH;
    LLVMValueRef pair =
        zp_ir_build_probe(unit, zp_words_type(unit, 2), code.text, constraints,
                          (LLVMValueRef[]){entry->constant, parent}, parent ? 2 : 1, true);
    return (zp_positions){zp_word_of(unit, pair, 0), zp_word_of(unit, pair, 1)};
}

static void move_slowly(zp_unit *unit, LLVMValueRef position) {
    zp_ir_build_probe(unit, unit->i64, "bl " ZP_CALL_STUB("move"),
                      "={x14},0,~{x15}," ZP_AARCH64_STUB_SCRATCH, &position, 1, true);
}

const zp_target_quick_calls zp_aarch64_quick_calls = {
    find_thread, look_up, look_up_under, count, enter, set_position, enter_slowly, move_slowly};

#include "core/unwind/rules.h"

#include "base/memory.h"
#include "core/unwind/exact.h"
#include "core/unwind/modules.h"

#include <ucontext.h>

#define SET_BITS 13
#define WAYS 4
#define ROOT_LIMIT 8
#define BEING_WRITTEN 1

#define RULE_WORDS (sizeof(zp_rule) / sizeof(uint64_t))

typedef struct {
    _Atomic uintptr_t return_address;
    _Atomic uint64_t rule[RULE_WORDS];
} cached_rule;

typedef union {
    zp_rule rule;
    uint64_t words[RULE_WORDS];
} packed_rule;

static struct {
    _Atomic uint64_t quick[ZP_QUICK_RULE_COUNT];
    cached_rule sets[1 << SET_BITS][WAYS];
} * tables;

_Atomic uint64_t *zp_quick_rules;
_Atomic uint64_t zp_code_generation;
static _Atomic uintptr_t roots[ROOT_LIMIT];

/* Neighbours in the code share pages here, so a small program touches few. */
static cached_rule *set_of(uintptr_t return_address) {
    size_t index = return_address / 16 + (return_address >> 20) * 64;
    return tables->sets[index % ((size_t)1 << SET_BITS)];
}

/* After an attach, a walk may have passed the address before it was known as a root. */
static void forget_rule(uintptr_t return_address) {
    for (size_t way = 0; tables && way < WAYS; way++)
        atomic_compare_exchange_strong(&set_of(return_address)[way].return_address,
                                       &(uintptr_t){return_address}, 0);
}

void zp_rules_add_root(uintptr_t return_address) {
    for (size_t i = 0; i < ROOT_LIMIT; i++) {
        uintptr_t seen = roots[i];
        if (!seen && atomic_compare_exchange_strong(&roots[i], &seen, return_address)) {
            forget_rule(return_address);
            return;
        }
        if (seen == return_address) return;
    }
}

static bool is_root(uintptr_t return_address) {
    for (size_t i = 0; i < ROOT_LIMIT && roots[i]; i++)
        if (roots[i] == return_address) return true;
    return false;
}

/* makecontext leaves on a fiber's stack the address that its function returns to. */
static void add_fiber_root(void) {
    uintptr_t stack[32];
    ucontext_t fiber = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&fiber, add_fiber_root, 0);
    zp_rules_add_root(zp_fiber_return_address(&fiber));
}

bool zp_rules_start(void) {
    tables = zp_memory_map(sizeof *tables, ZP_WIPED_ON_FORK);
    if (!tables) return false;
    zp_quick_rules = tables->quick;
    add_fiber_root();
    return true;
}

static int32_t mark_offset(uintptr_t function, uintptr_t address) {
    int32_t offset = zp_code_find_mark(function, address);
    return offset < 0 && offset % 8 == 0 && offset / -8 < ZP_QUICK_ROOT ? offset : 0;
}

/* Returns `rule` unless the code shows a better one. */
static zp_rule rule_from_code(zp_code code, uintptr_t return_address, zp_rule rule) {
    bool is_in_call = rule.flags & ZP_RULE_AFTER_CALL;
    zp_return found;
    if (!zp_code_find_return(code, return_address - !is_in_call, is_in_call, &found)) return rule;
    zp_rule read = zp_rule_of_return(&found);
    bool agrees = read.kind == ZP_RULE_CODE + ZP_REGISTER_SP && read.offset == rule.offset &&
                  rule.kind == ZP_RULE_REGISTER + ZP_REGISTER_SP &&
                  zp_return_offset(read.return_place) == zp_return_offset(rule.return_place);
    /* Tables that know of a saved return address are past any prologue. */
    bool is_doubtful =
        !found.is_certain || (found.has_passed_call && zp_return_offset(rule.return_place));
    if (rule.kind != ZP_RULE_MISSING && (agrees || is_doubtful)) return rule;
    read.flags = rule.flags;
    return read;
}

/* With a link register, gcc's tables do not say that there is a frame pointer, and clang's before
 * version 15 are wrong inside a prologue or an epilogue, where a sample may come. */
static zp_rule complete_from_code(zp_code code, uintptr_t function, uintptr_t return_address,
                                  zp_rule rule) {
    if (rule.flags & ZP_RULE_AFTER_CALL) {
        bool has_pair =
            rule.kind == ZP_RULE_REGISTER + ZP_REGISTER_SP && rule.fp_slot == ZP_FP_SLOT_OF_PAIR;
        if (has_pair && zp_code_has_frame_pointer(function, return_address))
            rule.kind = ZP_RULE_FRAME_POINTER, rule.offset = 0;
        return rule;
    }
    zp_rule read = rule_from_code(code, return_address, rule);
    return read.kind >= ZP_RULE_CODE && rule.kind != ZP_RULE_OUTERMOST ? read : rule;
}

static zp_rule learn_rule(uintptr_t return_address) {
    if (is_root(return_address)) return (zp_rule){.kind = ZP_RULE_ROOT};
    uintptr_t address = return_address - 1, function = 0;
    const zp_module *module = zp_module_at(address);
    if (zp_code_returns_from_signal(return_address))
        return (zp_rule){.kind = ZP_RULE_SIGNAL,
                         .module = module ? (uint16_t)module->record->id : ZP_MODULE_NONE};
    if (!module) return (zp_rule){.kind = ZP_RULE_MISSING};
    zp_rule rule = zp_eh_frame_rule(&module->unwind, address, &function);
    zp_code code = zp_module_code(module, address);
    if (zp_code_follows_call(code, return_address)) rule.flags |= ZP_RULE_AFTER_CALL;
    bool has_function = function >= code.start && function < code.end;
    if (ZP_HAS_LINK_REGISTER && has_function)
        rule = complete_from_code(code, function, return_address, rule);
    if (rule.kind == ZP_RULE_FRAME_POINTER && has_function)
        rule.offset = mark_offset(function, address);
    else if (rule.kind == ZP_RULE_MISSING && module->is_loader)
        rule.kind = ZP_RULE_OUTERMOST;
    else if (rule.kind == ZP_RULE_MISSING && zp_code_ends_goroutine(code, return_address))
        rule = (zp_rule){.kind = ZP_RULE_ROOT, .flags = ZP_RULE_ENDS_GOROUTINE};
    else if (rule.kind == ZP_RULE_MISSING || rule.flags & ZP_RULE_BLANK_TABLES)
        rule = rule_from_code(code, return_address, rule);
    rule.module = (uint16_t)module->record->id;
    return rule;
}

static void cache_rule(cached_rule *set, uintptr_t return_address, zp_rule rule) {
    cached_rule *entry = &set[(zp_mix(0, return_address) >> 32) % WAYS];
    for (size_t way = WAYS; way--;)
        if (!set[way].return_address) entry = &set[way];
    if (atomic_exchange(&entry->return_address, BEING_WRITTEN) == BEING_WRITTEN) return;
    for (size_t i = 0; i < RULE_WORDS; i++) entry->rule[i] = (packed_rule){rule}.words[i];
    entry->return_address = return_address;
}

zp_rule zp_rule_for(uintptr_t return_address) {
    if (unlikely(return_address < ZP_PAGE_BYTES)) return (zp_rule){.kind = ZP_RULE_MISSING};
    cached_rule *set = set_of(return_address);
    for (size_t way = 0; way < WAYS; way++) {
        if (set[way].return_address != return_address) continue;
        packed_rule found;
        for (size_t i = 0; i < RULE_WORDS; i++) found.words[i] = set[way].rule[i];
        /* Read again: cache_rule may have taken the entry in between. */
        if (likely(set[way].return_address == return_address)) return found.rule;
    }
    zp_rule rule = learn_rule(return_address);
    /* Nothing says when code outside any binary changes, or a binary is loaded there. */
    if (rule.module != ZP_MODULE_NONE || rule.kind == ZP_RULE_ROOT)
        cache_rule(set, return_address, rule);
    /* Another thread may have made it a root while the rule was being read. */
    if (rule.kind != ZP_RULE_ROOT && is_root(return_address)) forget_rule(return_address);
    return rule;
}

void zp_rule_favour(uintptr_t return_address, zp_rule rule) {
    if (rule.kind != ZP_RULE_FRAME_POINTER && rule.kind != ZP_RULE_ROOT) return;
    uint64_t tag = rule.kind == ZP_RULE_ROOT ? ZP_QUICK_ROOT : (uint64_t)(rule.offset / -8);
    uint64_t entry = tag << ZP_QUICK_SHIFT | return_address;
    if (zp_quick_rule(zp_quick_rules, return_address) != entry)
        atomic_store_explicit(&zp_quick_rules[return_address % ZP_QUICK_RULE_COUNT], entry,
                              memory_order_relaxed);
}

/* `bits` are those of the entry that hold the address. */
static void forget_if_in(const zp_module *module, _Atomic uint64_t *entry, uint64_t bits) {
    uintptr_t address = atomic_load_explicit(entry, memory_order_relaxed) & bits;
    if (address > module->start && address <= module->end) *entry = 0;
}

void zp_rules_forget_unloaded(void) {
    for (const zp_module *module; (module = zp_modules_take_unloaded());) {
        for (size_t i = 0; i < ZP_QUICK_RULE_COUNT; i++)
            forget_if_in(module, &tables->quick[i], (UINT64_C(1) << ZP_QUICK_SHIFT) - 1);
        for (size_t set = 0; set < (size_t)1 << SET_BITS; set++)
            for (size_t way = 0; way < WAYS; way++)
                forget_if_in(module, &tables->sets[set][way].return_address, UINT64_MAX);
        zp_code_generation = zp_mix(zp_code_generation, 1);
    }
}

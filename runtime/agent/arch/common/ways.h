/* What each processor's returns.c needs to follow a way through the code: arithmetic on formulas,
 * the words that the way has stored, and the choice at each branch. */
#ifndef ZP_AGENT_WAYS_H
#define ZP_AGENT_WAYS_H

#include "machine/returns.h"

#include <stddef.h>
#include <string.h>

#define INSTRUCTION_BUDGET 20000
#define ATTEMPTS 12
/* The later attempts assume where a jump through a table leads, and that every call returns. */
#define CERTAIN_ATTEMPTS 8
#define STORE_LIMIT 24
#define BRANCH_BITS 1024

/* Bases of formulas. A stack pointer that was aligned is unknown, but slots relative to it are. */
enum { UNKNOWN = ZP_REGISTER_COUNT, ALIGNED_SP };

static const zp_formula unknown = {.base = UNKNOWN};

typedef struct {
    zp_code code;
    unsigned budget;
    uint64_t takes_branch[BRANCH_BITS / 64]; /* by a hash of its address */
} search;

typedef struct {
    struct {
        zp_formula address, value;
    } items[STORE_LIMIT]; /* the first ones, since a prologue's are those that matter */
    size_t count;
} store_list;

typedef enum { GOES_ON, RETURNS, DEAD_END } outcome;

static inline zp_formula plus(zp_formula value, int64_t amount) {
    value.offsets[value.loads] = (int32_t)(value.offsets[value.loads] + amount);
    return value;
}

static inline bool is_same(zp_formula a, zp_formula b) {
    return a.base != UNKNOWN && a.base == b.base && a.loads == b.loads &&
           memcmp(a.offsets, b.offsets, sizeof a.offsets) == 0;
}

static inline bool is_below(zp_formula a, zp_formula b) {
    return a.base == b.base && a.loads == b.loads && a.offsets[a.loads] < b.offsets[b.loads];
}

/* Returns the list's count if nothing was stored there. */
static inline size_t find_store(const store_list *stores, zp_formula address) {
    size_t i = 0;
    while (i < stores->count && !is_same(stores->items[i].address, address)) i++;
    return i;
}

static inline zp_formula load(const store_list *stores, zp_formula address) {
    size_t i = find_store(stores, address);
    if (i < stores->count) return stores->items[i].value;
    if (address.base >= UNKNOWN || address.loads == ZP_FORMULA_LOADS) return unknown;
    address.loads++;
    return address;
}

/* Only stores to the stack are kept. `sp` is the stack pointer's formula. */
static inline void store(store_list *stores, zp_formula sp, zp_formula address, zp_formula value) {
    if (address.base != sp.base && address.base != ZP_REGISTER_SP) return;
    size_t i = find_store(stores, address);
    if (i == STORE_LIMIT) return;
    stores->items[i].address = address;
    stores->items[i].value = value;
    stores->count += i == stores->count;
}

/* Each branch is taken and not taken in turn, which leaves every loop. */
static inline bool takes_branch(search *all, uintptr_t address) {
    size_t bit = address / 2 % BRANCH_BITS;
    all->takes_branch[bit / 64] ^= UINT64_C(1) << bit % 64;
    return !(all->takes_branch[bit / 64] >> bit % 64 & 1);
}

#endif

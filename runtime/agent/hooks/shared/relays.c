/* Allocators that no hook can get in front of: one inside the executable, and those with prefixed
 * names. A *relay* takes the place of such a function in other binaries' references to it. */
#include "hooks/shared/relays.h"

#include "features/heap/heap.h"
#include "libc/symbols.h"

#include <string.h>

#define SYMBOL_OF(id, symbol, shape, name) #symbol,
static const char *const symbols[ZP_ALLOCATOR_COUNT] = {ZP_ALLOCATORS(SYMBOL_OF)};

static void *targets[ZP_ALLOCATOR_COUNT];

#define DEFINE_RELAY(id, symbol, shape, name)                                                      \
    static void *relay_##id(uintptr_t first, uintptr_t second, uintptr_t third,                    \
                            uintptr_t fourth) {                                                    \
        return zp_heap_call(first, second, third, fourth, targets[ZP_ALLOCATOR_##id],              \
                            ZP_ALLOCATOR_##id);                                                    \
    }
ZP_ALLOCATORS(DEFINE_RELAY)

#define RELAY_OF(id, symbol, shape, name) relay_##id,
static zp_entry_point *const relays[ZP_ALLOCATOR_COUNT] = {ZP_ALLOCATORS(RELAY_OF)};

void zp_linkage_cover_hidden_allocator(void) {
    for (zp_allocator id = 0; id < ZP_STANDARD_ALLOCATOR_COUNT; id++) {
        targets[id] = zp_symbol_find(symbols[id], ZP_BEFORE_AGENT).address;
        if (targets[id])
            zp_symbol_redirect(symbols[id], ZP_AFTER_AGENT, targets[id], (void *)relays[id]);
    }
}

/* `sign` is a function that only the real allocator has, and starts with its prefix. A library that
 * is no allocator may well have a tc_new or an mi_free. */
static void cover_family(const char *sign) {
    zp_symbol found = zp_symbol_find(sign, ZP_AFTER_AGENT);
    for (zp_allocator id = ZP_STANDARD_ALLOCATOR_COUNT; found.address && id < ZP_ALLOCATOR_COUNT;
         id++) {
        if (strncmp(symbols[id], sign, strlen("je_")) != 0) continue;
        zp_symbol function = zp_symbol_find(symbols[id], ZP_AFTER_AGENT);
        if (function.binary != found.binary || zp_symbol_find(symbols[id], ZP_BEFORE_AGENT).address)
            continue;
        targets[id] = function.address;
        zp_symbol_redirect(symbols[id], ZP_BEFORE_AGENT, targets[id], (void *)relays[id]);
        zp_symbol_redirect(symbols[id], ZP_AFTER_AGENT, targets[id], (void *)relays[id]);
    }
}

void zp_relays_cover_prefixed_allocators(void) {
    cover_family("je_mallctl");
    cover_family("mi_version");
    cover_family("tc_version");
}

void zp_relays_uncover_prefixed_allocators(void) {
    for (zp_allocator id = ZP_STANDARD_ALLOCATOR_COUNT; id < ZP_ALLOCATOR_COUNT; id++) {
        if (!targets[id] || zp_symbol_find(symbols[id], ZP_AFTER_AGENT).address != targets[id])
            continue;
        zp_symbol_redirect(symbols[id], ZP_BEFORE_AGENT, (void *)relays[id], targets[id]);
        zp_symbol_redirect(symbols[id], ZP_AFTER_AGENT, (void *)relays[id], targets[id]);
    }
}

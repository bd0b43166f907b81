#include "features/calls/parking.h"

#include "base/memory.h"
#include "core/process/pause.h"
#include "features/calls/position.h"

typedef struct {
    zp_call_counters scratch;
    zp_call_counters *own;
} parking_place;

static parking_place *places;

bool zp_call_parking_start(size_t node_limit) {
    places = zp_memory_map(node_limit * sizeof *places, ZP_WIPED_ON_FORK);
    return places != NULL;
}

static bool exchange(uint64_t *word, uint64_t expected, uint64_t desired) {
    return atomic_compare_exchange_strong((_Atomic uint64_t *)word, &expected, desired);
}

/* A thread may stay inside one function for long. If it moves on meanwhile, it charges the time
 * itself, and there is little of it. */
static void hand_over_clock(zp_call_clock *clock, zp_call_counters *from, zp_call_counters *to) {
    uint64_t since_ticks = clock->since_ticks;
    if (!exchange(&clock->running, (uintptr_t)from, (uintptr_t)to)) return;
    uint64_t now_ticks = zp_read_ticks();
    if (exchange(&clock->since_ticks, since_ticks, now_ticks))
        atomic_fetch_add((_Atomic int64_t *)&from->ticks, (int64_t)(now_ticks - since_ticks));
}

static void follow(void *part, bool is_paused) {
    zp_call_node *node = part;
    parking_place *place = &places[node - zp_call_nodes];
    zp_call_counters *from = node->counters;
    if (!from || !node->clock || (from == &place->scratch) == is_paused) return;
    if (is_paused) place->own = from;
    zp_call_counters *to = is_paused ? &place->scratch : place->own;
    if (atomic_compare_exchange_strong((_Atomic(zp_call_counters *) *)&node->counters, &from, to))
        hand_over_clock(node->clock, from, to);
}

void zp_call_parking_set(bool is_paused) {
    uint32_t count = places ? zp_call_node_count() : 0;
    for (uint32_t number = 0; number < count; number++)
        if (zp_call_places[number].function) follow(&zp_call_nodes[number], is_paused);
}

void zp_call_parking_admit(zp_call_node *node) {
    zp_pause_catch_up(follow, node);
}

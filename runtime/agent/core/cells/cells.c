#include "core/cells/cells.h"

#include "base/memory.h"
#include "base/settings.h"
#include "core/cells/own_work.h"
#include "core/unwind/stack.h"

#include <string.h>

#define FIRST_CACHE_BITS 9
#define LAST_CACHE_BITS 18
/* Probes run past the cache's end into this many spare entries, of which the last stays empty. */
#define CACHE_SPARE_ENTRIES 64
#define FIRST_INDEX_CAPACITY 1024

static_assert(ZP_CELL_KIND_COUNT < ZP_CELLS_PER_PAGE, "the reserve cells fit the first page");

uint16_t *zp_cell_owners;
static bool checks_walks;

bool zp_cells_start(void) {
    checks_walks = zp_setting_is_on("CHECK_WALKS");
    zp_cell_owners =
        zp_memory_map(ZP_CELL_LIMIT / ZP_CELLS_PER_PAGE * sizeof *zp_cell_owners, ZP_WIPED_ON_FORK);
    return zp_cell_owners != NULL;
}

static uint32_t take_cell(zp_thread *thread) {
    if (thread->next_cell % ZP_CELLS_PER_PAGE == 0) {
        uint32_t first = zp_table_take(ZP_TABLE_CELLS, ZP_CELLS_PER_PAGE);
        if (first == ZP_NO_ENTRY) return ZP_NO_ENTRY;
        zp_cell_owners[first / ZP_CELLS_PER_PAGE] = thread->slot;
        /* Cell 0 stays unused, so that 0 can mean none. */
        thread->next_cell = first ? first : 1;
    }
    return thread->next_cell++;
}

static size_t cache_entries(unsigned bits) {
    return ((size_t)1 << bits) + CACHE_SPARE_ENTRIES;
}

static bool replace_cache(zp_thread *thread, unsigned bits) {
    uint64_t *cache = zp_memory_map(cache_entries(bits) * sizeof *cache, ZP_WIPED_ON_FORK);
    if (!cache) return false;
    thread->cache = cache;
    atomic_signal_fence(memory_order_release);
    thread->cache_shift = (uint8_t)(64 - bits);
    return true;
}

/* A full cache is dropped, not rehashed: its entries do not hold the bits that place them. */
static void remember(zp_thread *thread, uint64_t digest, uint32_t id) {
    unsigned bits = 64u - thread->cache_shift;
    if (++thread->cache_count > (1u << bits) / 4) {
        if (bits < LAST_CACHE_BITS && replace_cache(thread, bits + 3))
            bits += 3;
        else
            memset(thread->cache, 0, cache_entries(bits) * sizeof *thread->cache);
        thread->cache_count = 1;
    }
    size_t index = digest >> thread->cache_shift;
    while (thread->cache[index]) index++;
    if (index + 1 < cache_entries(bits)) thread->cache[index] = digest << ZP_CELL_ID_BITS | id;
}

/* Remembers the digest inverted, so that the fast path never finds it and every event takes the
 * full walk. Then one digest must never stand for two cells. */
static void check_walk(zp_thread *thread, uint64_t digest, uint32_t id) {
    uint32_t earlier = zp_cached_cell(thread, ~digest);
    if (!earlier) remember(thread, ~digest, id);
    if (earlier && earlier != id) zp_count_loss(ZP_LOSS_WALKS_DISAGREED);
}

/* Predictions are made under the inverted key for the same reason, so only this finds them. */
static void check_predictions(zp_thread *thread, const uintptr_t *frame, uint64_t key,
                              uint32_t id) {
    zp_path_id last_path = thread->last_path;
    for (unsigned choice = 0; choice < 2; choice++) {
        const zp_prediction *predicted = zp_predict(thread, frame, key, choice);
        if (predicted && predicted->cell != id) zp_count_loss(ZP_LOSS_WALKS_DISAGREED);
        thread->last_path = last_path;
    }
}

static bool has_key(const zp_cell *cell, const zp_cell *key) {
    return cell->path == key->path && cell->thread == key->thread && cell->route == key->route &&
           cell->kind == key->kind && cell->detail == key->detail;
}

static uint32_t *place_of(uint32_t *index, uint32_t capacity, const zp_cell *key) {
    uint64_t digest = zp_mix((uint64_t)key->path << 32 | (uint32_t)key->route << 16 | key->thread,
                             (uint64_t)key->detail << 8 | key->kind);
    for (uint64_t at = zp_mix(digest, 0) >> 32;; at++) {
        uint32_t *place = &index[at & (capacity - 1)];
        if (!*place || has_key(&zp_recording.cells[*place], key)) return place;
    }
}

static bool grow_index(zp_thread *thread) {
    uint32_t capacity = thread->index_capacity ? thread->index_capacity * 4 : FIRST_INDEX_CAPACITY;
    uint32_t *index = zp_memory_map(capacity * sizeof *index, ZP_WIPED_ON_FORK);
    if (!index) return false;
    for (uint32_t i = 0; thread->index && i < thread->index_capacity; i++) {
        uint32_t id = thread->index[i];
        if (id) *place_of(index, capacity, &zp_recording.cells[id]) = id;
    }
    thread->index = index;
    thread->index_capacity = capacity;
    return true;
}

static uint32_t find_or_add(zp_thread *thread, const zp_cell *key) {
    bool has_room = thread->index_count < thread->index_capacity / 2 || grow_index(thread);
    uint32_t *place = place_of(thread->index, thread->index_capacity, key);
    if (*place) return *place;
    uint32_t id = has_room ? take_cell(thread) : ZP_NO_ENTRY;
    if (id == ZP_NO_ENTRY) {
        zp_count_loss(ZP_LOSS_TABLE_FULL);
        return thread->reserve_cells[key->kind];
    }
    zp_recording.cells[id] = (zp_cell){.path = key->path,
                                       .thread = key->thread,
                                       .route = key->route,
                                       .kind = key->kind,
                                       .detail = key->detail};
    atomic_thread_fence(memory_order_release); /* others see its key before any count */
    thread->index_count++;
    return *place = id;
}

static uint32_t find_on_path(zp_thread *thread, zp_path_id path, zp_cell_kind kind,
                             uint32_t detail) {
    zp_cell key = {.path = path,
                   .thread = thread->entry,
                   .route = thread->route,
                   .kind = kind,
                   .detail = detail};
    return find_or_add(thread, &key);
}

/* For a handler that interrupted a change to the tables. */
static uint32_t cell_for_intruder(const zp_thread *thread, zp_cell_kind kind) {
    zp_count_loss(ZP_LOSS_EVENTS_IN_HANDLERS);
    return thread->reserve_cells[kind];
}

uint32_t zp_cell_like(zp_thread *thread, const zp_cell *key) {
    if (!zp_thread_lock(thread)) return cell_for_intruder(thread, key->kind);
    uint32_t id = find_or_add(thread, key);
    zp_thread_unlock(thread);
    return id;
}

uint32_t zp_cell_on_path(zp_thread *thread, zp_path_id path, zp_cell_kind kind, uint32_t detail) {
    if (!zp_thread_lock(thread)) return cell_for_intruder(thread, kind);
    uint32_t id = find_on_path(thread, path, kind, detail);
    zp_thread_unlock(thread);
    return id;
}

uint32_t zp_cell_for_new_stack(zp_thread *thread, uint64_t digest, zp_cell_kind kind,
                               uint32_t detail) {
    if (!zp_thread_lock(thread)) return cell_for_intruder(thread, kind);
    uint64_t own_work = zp_own_work_begin(thread);
    uint32_t id = find_on_path(thread, zp_path_here(thread), kind, detail);
    (checks_walks ? check_walk : remember)(thread, digest, id);
    zp_own_work_end(thread, own_work);
    zp_thread_unlock(thread);
    return id;
}

uint32_t zp_cell_after_wrong_guess(zp_thread *thread, const uintptr_t *frame, uint64_t key,
                                   zp_cell_kind kind, uint32_t detail) {
    const zp_prediction *second = zp_predict(thread, frame, key, 1);
    if (second) return second->cell;
    uint64_t digest = zp_stack_digest(thread, frame, zp_cell_seed(thread, kind, detail));
    uint32_t id = zp_cached_cell(thread, digest);
    if (unlikely(!id)) id = zp_cell_for_new_stack(thread, digest, kind, detail);
    /* A handler that interrupted a change to the tables got a reserve cell, for this once. */
    if (unlikely(thread->is_locked)) return id;
    if (unlikely(checks_walks)) check_predictions(thread, frame, key = ~key, id);
    zp_predictions_learn(thread, frame, key, digest, id);
    return id;
}

bool zp_cells_prepare(zp_thread *thread) {
    zp_predictions_reset(thread);
    if (thread->own_time_cell) return true;
    if (!thread->cache && !replace_cache(thread, FIRST_CACHE_BITS)) return false;
    if (!thread->index && !grow_index(thread)) return false;
    uint32_t first = take_cell(thread);
    if (first == ZP_NO_ENTRY) return false;
    thread->own_time_cell = first;
    zp_recording.cells[first] =
        (zp_cell){.path = ZP_PATH_ZPROF, .thread = thread->entry, .kind = ZP_CELL_SAMPLE};
    for (unsigned kind = ZP_CELL_SAMPLE; kind < ZP_CELL_KIND_COUNT; kind++) {
        uint32_t id = thread->reserve_cells[kind] = take_cell(thread);
        zp_recording.cells[id] =
            (zp_cell){.path = ZP_PATH_TRUNCATED, .thread = thread->entry, .kind = kind};
    }
    return true;
}

/* Each arena is a ring of its blocks around a head, so a reset costs only what it frees. A hash
 * table finds a member by arena and address: an arena inside another may hand out the same address.
 * Arenas are spread over shards, so that threads with arenas of their own seldom meet. */
#include "features/arena/arena.h"

#include "base/memory.h"
#include "base/settings.h"
#include "core/process/pause.h"
#include "core/record/names.h"
#include "features/arena/chunks.h"
#include "features/heap/heap.h"

#include <string.h>

#define SHARD_COUNT 16
#define FIRST_SLAB_MEMBERS 1024
#define TYPE_NAME_LIMIT 1024

typedef struct member {
    struct member *previous, *next;
    uintptr_t key;
    uint64_t size_bytes;
    uint32_t cell, loan_cell; /* the second is 0 outside the heap */
} member;

typedef struct {
    _Alignas(64) _Atomic bool is_locked;
    zp_block_table members; /* a block's size_bytes is the address of its member */
    member *spare, *fresh;
    size_t fresh_count, made_count;
} shard;

typedef struct {
    shard shards[SHARD_COUNT];
    zp_chunk_cache chunks;
} arena_tables;

static _Atomic(arena_tables *) tables;

/* One call's hold on an arena. */
typedef struct {
    zp_thread *thread;
    shard *shard;
    uint64_t digest;
} visit;

static bool has_tables(void) {
    arena_tables *none = NULL;
    if (!tables)
        atomic_compare_exchange_strong(&tables, &none,
                                       zp_memory_map(sizeof *tables, ZP_WIPED_ON_FORK));
    return tables != NULL;
}

/* A handler must not wait for a shard that its own thread holds. This is not zp_thread_lock, which
 * finding a cell needs for itself. */
static zp_thread_part visiting_part;

static volatile bool *visiting_flag(const visit *self) {
    return zp_part_of(self->thread, visiting_part);
}

bool zp_arenas_start(void) {
    return zp_thread_add_part(&visiting_part, sizeof(bool));
}

static bool enter(visit *self, const void *arena) {
    self->thread = zp_thread_recording();
    if (!self->thread) return false;
    bool is_visiting = *visiting_flag(self);
    if (is_visiting || !has_tables()) {
        zp_count_loss(is_visiting ? ZP_LOSS_EVENTS_IN_HANDLERS : ZP_LOSS_BLOCKS_UNTRACKED);
        return false;
    }
    *visiting_flag(self) = true;
    self->digest = zp_mix(1, (uintptr_t)arena);
    self->shard = &tables->shards[(self->digest >> 32) % SHARD_COUNT];
    while (atomic_exchange(&self->shard->is_locked, true)) zp_syscall(SYS_sched_yield);
    return true;
}

static void leave(visit *self) {
    atomic_store_explicit(&self->shard->is_locked, false, memory_order_release);
    *visiting_flag(self) = false;
}

/* The head has the key of block NULL. */
static uintptr_t key_of(const visit *self, const void *block) {
    return zp_mix(self->digest, (uintptr_t)block);
}

static member *find(visit *self, const void *block) {
    return (member *)zp_block_table_get(&self->shard->members, key_of(self, block)).size_bytes;
}

static member *take_room(shard *self) {
    member *spare = self->spare;
    if (spare) {
        self->spare = spare->next;
        return spare;
    }
    if (!self->fresh_count) {
        size_t count = FIRST_SLAB_MEMBERS + self->made_count;
        self->fresh = zp_memory_map(count * sizeof(member), ZP_WIPED_ON_FORK);
        if (!self->fresh) return NULL;
        self->fresh_count = count;
        self->made_count += count;
    }
    self->fresh_count--;
    return self->fresh++;
}

static void drop(shard *self, member *gone) {
    gone->previous->next = gone->next;
    gone->next->previous = gone->previous;
    zp_block_table_take(&self->members, gone->key);
    gone->next = self->spare;
    self->spare = gone;
}

/* A ring of one, or NULL if there is no memory. */
static member *add(visit *self, const void *block) {
    member *added = take_room(self->shard);
    if (!added) return NULL;
    *added = (member){added, added, .key = key_of(self, block)};
    zp_block none;
    if (zp_block_table_put(&self->shard->members, added->key, (zp_block){1, (uintptr_t)added},
                           &none))
        return added;
    drop(self->shard, added);
    return NULL;
}

/* A loan's cell counts like any other, but for the opposite effect on the size of the heap. */
static void release(visit *self, member *gone) {
    zp_heap_count_release(self->thread, (zp_block){gone->cell, gone->size_bytes});
    if (gone->loan_cell)
        zp_heap_count_repayment(self->thread, (zp_block){gone->loan_cell, gone->size_bytes});
    drop(self->shard, gone);
}

static uint32_t borrow(visit *self, const void *block, size_t size_bytes) {
    uint32_t chunk = zp_chunk_around(&tables->chunks, (uintptr_t)block, size_bytes);
    if (!chunk) return 0;
    zp_cell key = zp_recording.cells[chunk];
    key.detail |= ZP_HEAP_LENT;
    uint32_t loan = zp_cell_like(self->thread, &key);
    if (!(zp_recording.cells[loan].detail & ZP_HEAP_LENT)) return 0; /* the recording is full */
    zp_heap_count_loan(self->thread, (zp_block){loan, size_bytes});
    return loan;
}

static uint32_t detail_for(const char *type, size_t size_bytes) {
    uint32_t name = type && *type ? zp_name_intern(type, strnlen(type, TYPE_NAME_LIMIT)) : 0;
    return zp_detail_of_arena(name, size_bytes);
}

static member *add_to_ring(visit *self, const void *block) {
    member *head = find(self, NULL);
    if (!head) head = add(self, NULL);
    member *added = head ? add(self, block) : NULL;
    if (!added) return NULL;
    added->previous = head->previous;
    added->next = head;
    head->previous = head->previous->next = added;
    return added;
}

void zp_arena_alloc(const void *arena, const void *block, size_t size_bytes, const char *type) {
    visit self;
    /* In light mode its chunk is in no table, and could not lend the bytes. */
    if (zp_settings.is_light) return;
    if (!block || size_bytes >> ZP_ADDRESS_BITS || zp_is_dormant() || !enter(&self, arena)) return;
    member *earlier = find(&self, block);
    if (earlier) release(&self, earlier);
    bool counts = !zp_is_paused();
    member *added = counts ? add_to_ring(&self, block) : NULL;
    if (added) {
        added->size_bytes = size_bytes;
        added->cell = zp_cell_here(self.thread, ZP_CELL_HEAP, detail_for(type, size_bytes));
        added->loan_cell = borrow(&self, block, size_bytes);
        zp_heap_count_allocation(self.thread, (zp_block){added->cell, size_bytes});
    } else if (counts) {
        zp_count_loss(ZP_LOSS_BLOCKS_UNTRACKED);
    }
    leave(&self);
}

void zp_arena_free(const void *arena, const void *block) {
    visit self;
    if (!block || !tables || !enter(&self, arena)) return;
    member *gone = find(&self, block);
    if (gone) {
        member *head_if_last = gone->next == gone->previous ? gone->next : NULL;
        release(&self, gone);
        if (head_if_last) drop(self.shard, head_if_last);
    }
    leave(&self);
}

void zp_arena_reset(const void *arena) {
    visit self;
    if (!tables || !enter(&self, arena)) return;
    member *head = find(&self, NULL);
    if (head) {
        while (head->next != head) release(&self, head->next);
        drop(self.shard, head);
    }
    leave(&self);
}

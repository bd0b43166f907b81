/* Most nodes have one child, which was made just after its parent and so lies beside it. That first
 * child is linked from the parent, and the second from the first. Only the others are in the hash
 * table, where each lookup misses the cache. */
#include "core/record/paths.h"

#include "base/memory.h"

#include <stdatomic.h>

/* The first parents have few buckets, so that a small program touches few pages. */
#define FIRST_PARENTS (1u << 15)
#define FIRST_BUCKET_BITS 15
#define BUCKET_BITS 20
/* Tree recursion makes a new path for each leaf. Past this many nodes it is folded. */
#define FOLDING_THRESHOLD (1u << 16)

static struct {
    _Atomic zp_path_id buckets[1 << BUCKET_BITS];
    struct {
        _Atomic zp_path_id first_child;
        _Atomic zp_path_id next; /* of a first child, the second; otherwise in its bucket */
    } links[ZP_PATH_LIMIT];
} * chains;

bool zp_paths_start(void) {
    chains = zp_memory_map(sizeof *chains, ZP_WIPED_ON_FORK);
    return chains != NULL;
}

static bool is_frame(zp_path_id id, const zp_path *frame) {
    const zp_path *node = &zp_recording.paths[id];
    return node->address == frame->address && node->module == frame->module;
}

static _Atomic zp_path_id *bucket_of(zp_path_id parent, const zp_path *frame) {
    uint64_t digest = zp_mix(frame->address, (uint64_t)frame->module << 32 | parent);
    return &chains->buckets[digest >>
                            (64 - (parent < FIRST_PARENTS ? FIRST_BUCKET_BITS : BUCKET_BITS))];
}

static zp_path_id find_in_chain(zp_path_id id, zp_path_id parent, const zp_path *frame) {
    for (; id; id = chains->links[id].next) {
        /* Its links are needed next, match or not: wait for both cache misses together. */
        __builtin_prefetch(&chains->links[id]);
        if (zp_recording.paths[id].parent == parent && is_frame(id, frame)) break;
    }
    return id;
}

static zp_path_id find_child(zp_path_id parent, const zp_path *frame) {
    zp_path_id id = chains->links[parent].first_child;
    if (!id || is_frame(id, frame)) return id;
    id = chains->links[id].next;
    __builtin_prefetch(&chains->links[id]);
    if (!id || is_frame(id, frame)) return id;
    return find_in_chain(*bucket_of(parent, frame), parent, frame);
}

static zp_path_id find_ancestor(zp_path_id id, const zp_path *frame) {
    for (; id >= ZP_PATH_FIRST_FRAME; id = zp_recording.paths[id].parent)
        if (is_frame(id, frame)) return id;
    return 0;
}

/* Of two threads that race, the loser takes the winner's node, and its own stays unused. */
static zp_path_id add_child(zp_path_id parent, const zp_path *frame) {
    zp_path_id id = zp_table_take(ZP_TABLE_PATHS, 1);
    if (id == ZP_NO_ENTRY) return 0;
    zp_recording.paths[id] = (zp_path){parent, frame->module, frame->address};
    zp_path_id first = 0, second = 0;
    if (atomic_compare_exchange_strong(&chains->links[parent].first_child, &first, id)) return id;
    if (is_frame(first, frame)) return first;
    if (atomic_compare_exchange_strong(&chains->links[first].next, &second, id)) return id;
    if (is_frame(second, frame)) return second;
    _Atomic zp_path_id *bucket = bucket_of(parent, frame);
    zp_path_id head = *bucket;
    do {
        zp_path_id winner = find_in_chain(head, parent, frame);
        if (winner) return winner;
        atomic_store_explicit(&chains->links[id].next, head, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak(bucket, &head, id));
    return id;
}

/* The frames of a stack so far, each as one bit of a hash. */
typedef struct {
    uint64_t bits[16];
} frame_set;

/* Returns false if the frame was certainly not in the set yet. */
static bool add_to_set(frame_set *set, const zp_path *frame) {
    uint64_t hash = zp_mix(0, frame->address) >> 54, bit = UINT64_C(1) << hash % 64;
    bool was_there = set->bits[hash / 64] & bit;
    set->bits[hash / 64] |= bit;
    return was_there;
}

zp_path_id zp_path_intern(zp_path_id root, const zp_path *frames, size_t count) {
    const zp_table *table = &zp_recording.header->paths;
    bool folds = table->count >= FOLDING_THRESHOLD || table->count >= table->capacity / 2;
    bool folded = false;
    frame_set seen = {0};
    zp_path_id path = root;
    while (count--) {
        const zp_path *frame = &frames[count];
        zp_path_id child = find_child(path, frame);
        bool may_recur = folds && add_to_set(&seen, frame);
        if (!child && may_recur) {
            child = find_ancestor(path, frame);
            folded |= child != 0;
        }
        if (!child) child = add_child(path, frame);
        if (!child) {
            zp_count_loss(ZP_LOSS_TABLE_FULL);
            return ZP_PATH_TRUNCATED;
        }
        path = child;
    }
    if (folded) zp_count_loss(ZP_LOSS_RECURSION_FOLDED);
    return path;
}

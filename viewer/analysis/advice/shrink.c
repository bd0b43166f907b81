/* `shrink`: vectors that keep far more room than they use.
 *
 * Sizes cannot show that, but a heap snapshot has each vector's length. It is one moment, at which
 * a vector may be waiting to be filled. So only many vectors of one line count, and not those that
 * were reserved and are still empty, nor those that a later snapshot finds filled. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/advice/storage.h"
#include "analysis/heap/view.h"

#define LEAST_VECTORS 16
/* Growing by doubling leaves a vector more than half full. */
#define MOST_USED_SHARE 0.4

/* The vectors of one call. */
typedef struct {
    int64_t count, bytes, used_bytes, element_bytes;
    int64_t most_unused_bytes; /* in one of them */
} vectors;

static void add_vector(vectors *sums, int64_t bytes, int64_t used_bytes, int64_t element_bytes) {
    sums->count++;
    sums->bytes += bytes;
    sums->used_bytes += used_bytes;
    sums->element_bytes = element_bytes;
    if (bytes - used_bytes > sums->most_unused_bytes) sums->most_unused_bytes = bytes - used_bytes;
}

/* By call, for free(). A vector whose length is not known counts as full. */
static vectors *vectors_in(const zp_storage *storage, size_t snapshot) {
    vectors *sums = zp_allocate(storage->calls.count, sizeof *sums);
    zp_heap_view view = zp_heap_view_open(storage->advisor->mine, snapshot);
    const zp_graph *graph = view.graph;
    size_t fill = 0;
    for (ecoprof_node_id id = 0; id < view.block_count; id++) {
        const zp_heap_origin *origin = zp_origin_of(graph, id);
        uint32_t call = storage->storage.of_stack[origin->stack];
        if (!call || !(origin->flags & ZP_ORIGIN_VECTOR) || !zp_is_of_interest(&view, id)) continue;
        while (fill < graph->fills.count && graph->fills.items[fill].node < id) fill++;
        uint64_t bytes = graph->nodes.items[id].size_bytes, used_bytes = bytes;
        if (fill < graph->fills.count && graph->fills.items[fill].node == id &&
            graph->fills.items[fill].used_bytes < bytes)
            used_bytes = graph->fills.items[fill].used_bytes;
        if (!used_bytes && storage->calls.items[call].effect == ZP_CALL_RESERVES)
            used_bytes = bytes;
        add_vector(&sums[call], (int64_t)bytes, (int64_t)used_bytes, origin->element_bytes);
    }
    zp_heap_view_close(&view);
    return sums;
}

/* The emptiest one is left out, since it may be the one that is being filled. */
static bool are_mostly_empty(const vectors *sums) {
    return sums->count >= LEAST_VECTORS &&
           (double)sums->used_bytes <
               MOST_USED_SHARE * (double)(sums->bytes - sums->most_unused_bytes);
}

static void advise(const zp_storage *storage, const zp_storage_call *call, const vectors *sums) {
    const ecoprof *profile = storage->advisor->profile;
    zp_body body = zp_body_of(profile, &profile->frames.items[call->frame]);
    char *name = zp_storage_name(call, &body);
    char *subject = zp_storage_subject(name, ZP_STORE_VECTOR);
    char *shrink = zp_storage_member(name, "shrink_to_fit()");
    int64_t divisor = sums->count * (sums->element_bytes ?: 1);
    char *text = zp_format("%s has room for %" PRId64 " %s but holds %" PRId64
                           ", on average in %" PRId64 " vectors: %scall %s once it is %s.",
                           subject, (sums->bytes + divisor / 2) / divisor,
                           sums->element_bytes ? "elements" : "bytes",
                           (sums->used_bytes + divisor / 2) / divisor, sums->count,
                           call->effect == ZP_CALL_RESERVES ? "reserve less, or " : "", shrink,
                           call->effect == ZP_CALL_RESERVES ? "filled" : "cut down");
    zp_advice_add(storage->advisor, (zp_advice){.kind = ZP_ADVICE_SHRINK,
                                                .place = call->place,
                                                .text = text,
                                                .rests_on_run = true,
                                                .held_bytes = sums->bytes - sums->used_bytes});
    free(shrink);
    free(subject);
    free(name);
    free(body.text);
}

void zp_advise_shrink(const zp_storage *storage) {
    const ecoprof *profile = storage->advisor->profile;
    size_t peak, count = profile->snapshots.count;
    ecoprof_error none;
    if (!zp_snapshot_count(profile) || !zp_snapshot_choose(profile, "peak", &peak, &none)) return;
    vectors *at_peak = vectors_in(storage, peak), *later = NULL;
    bool has_later = count && profile->snapshots.items[count - 1].time_ns >
                                  zp_snapshot_at(profile, peak)->time_ns;
    for (size_t id = 1; id < storage->calls.count; id++) {
        if (!are_mostly_empty(&at_peak[id])) continue;
        if (has_later && !later) later = vectors_in(storage, count - 1);
        bool is_filled_later =
            later && 2 * later[id].bytes >= at_peak[id].bytes && !are_mostly_empty(&later[id]);
        if (!is_filled_later) advise(storage, &storage->calls.items[id], &at_peak[id]);
    }
    free(later);
    free(at_peak);
}

/* What the user's code called on a vector to allocate there, or ZP_CALL_OTHER. */
static zp_call_effect vector_call_above(const zp_selection *mine, ecoprof_id stack) {
    const ecoprof *profile = mine->profile;
    ecoprof_id caller = mine->shown[stack];
    if (caller == stack || !mine->is_own[zp_stack_frame(profile, caller)->function])
        return ZP_CALL_OTHER;
    while (profile->stacks.items[stack].parent > caller)
        stack = profile->stacks.items[stack].parent;
    ecoprof_id called = zp_stack_frame(profile, stack)->function;
    zp_library_call call =
        zp_library_call_named(ecoprof_text(profile, profile->functions.items[called].name));
    return call.store == ZP_STORE_VECTOR ? call.effect : ZP_CALL_OTHER;
}

bool zp_shrink_needs_snapshot(const zp_selection *mine, bool only_reserved) {
    const double least_share = 0.25, least_share_of_row = 0.005, least_bytes = 1e6;
    zp_metric_rows rows = zp_selection_rows(mine, ZP_METRIC_PEAK_BYTES);
    const int64_t *bounds = ecoprof_find_column(rows.table, "up_to_bytes", ECOPROF_NUMBER);
    if (!bounds || zp_snapshot_count(mine->profile) || zp_profile_is_light(mine->profile))
        return false;
    double peak_bytes = (double)zp_peak_bytes(mine), bytes = 0;
    for (size_t row = 0; peak_bytes >= least_bytes && row < rows.row_count; row++) {
        if ((double)rows.amounts[row] < least_share_of_row * peak_bytes ||
            rows.amounts[row] / (LEAST_VECTORS / 2) < bounds[row] ||
            !zp_selection_keeps(mine, &rows, row))
            continue;
        zp_call_effect effect = vector_call_above(mine, rows.stacks[row]);
        if (only_reserved ? effect == ZP_CALL_RESERVES
                          : effect != ZP_CALL_OTHER && effect <= ZP_CALL_RESERVES)
            bytes += (double)rows.amounts[row];
    }
    return bytes > least_share * peak_bytes;
}

#include "features/heap/light.h"

#include "base/memory.h"
#include "core/process/pause.h"
#include "features/heap/peak.h"
#include "features/heap/shape.h"
#include "features/heap/weights.h"

#define USUAL_SAMPLE_BYTES ((uint64_t)512 << 10)

_Atomic bool zp_is_sampling, zp_has_been_exact;
_Atomic uint8_t *zp_sample_filter;

static zp_block_table *samples;
static uint64_t mean_bytes, seed;

typedef struct {
    uint64_t random_state;
    const void *last_sample;
    uint64_t count_at_last_sample; /* of the thread's allocations */
} thread_sampler;

static zp_thread_part part;

static thread_sampler *sampler_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_light_start(void) {
    zp_is_sampling = zp_settings.is_light;
    zp_has_been_exact = false;
    if (!zp_settings.is_light) return true;
    mean_bytes = zp_setting_number("SAMPLE_BYTES", 1, ZP_LARGEST_SAMPLE_BYTES, USUAL_SAMPLE_BYTES);
    seed = zp_setting_number("SEED", 1, UINT64_MAX, 0);
    samples = zp_memory_map(sizeof *samples, ZP_WIPED_ON_FORK);
    zp_sample_filter = zp_memory_map(1 << ZP_SAMPLE_FILTER_BITS, ZP_WIPED_ON_FORK);
    return samples && zp_sample_filter && zp_thread_add_part(&part, sizeof(thread_sampler));
}

void zp_light_open(void) {
    if (zp_settings.is_light)
        zp_recording.header->flags |=
            ZP_RECORDING_LIGHT | (zp_is_sampling ? 0 : ZP_RECORDING_EXACT_NOW);
}

static void draw_next_sample(const zp_thread *thread) {
    thread->light->sample_at_bytes =
        thread->light->allocated.bytes +
        zp_draw_sample_gap(&sampler_of(thread)->random_state, mean_bytes);
}

void zp_light_begin_thread(zp_thread *thread) {
    if (!zp_settings.is_light) return;
    zp_cell key = {.path = ZP_PATH_ROOT, .thread = thread->entry, .kind = ZP_CELL_LIGHT};
    thread->light = &zp_recording.cells[zp_cell_like(thread, &key)].light;
    thread->light->mean_sample_bytes = mean_bytes;
    uint64_t run_seed = seed ? seed : zp_recording.header->start_unix_ns;
    *sampler_of(thread) =
        (thread_sampler){.random_state = zp_mix(zp_mix(run_seed, 1), thread->number)};
    draw_next_sample(thread);
}

/* A count that has reached its limit stays there. */
static void change_filter(uintptr_t address, int change) {
    _Atomic uint8_t *count = zp_sample_filter_at(address);
    uint8_t seen = *count;
    while (seen < UINT8_MAX && !atomic_compare_exchange_weak(count, &seen, seen + change)) continue;
}

/* `*replaced` is a sample that was still at the address. */
static bool put_sample(zp_thread *thread, uintptr_t address, zp_block sample, zp_block *replaced) {
    if (!zp_thread_lock(thread)) return false;
    bool is_stored = zp_block_table_put(samples, address, sample, replaced);
    zp_thread_unlock(thread);
    if (is_stored && !replaced->cell) change_filter(address, 1);
    return is_stored;
}

static zp_block take_sample(zp_thread *thread, uintptr_t address) {
    if (!*zp_sample_filter_at(address) || !zp_thread_lock(thread)) return (zp_block){0};
    zp_block sample = zp_block_table_take(samples, address);
    zp_thread_unlock(thread);
    if (sample.cell) change_filter(address, -1);
    return sample;
}

static void add_weight(zp_tally *tally, zp_tally weight) {
    tally->count += weight.count;
    tally->bytes += weight.bytes;
}

static void release_sample(zp_thread *thread, zp_block sample, bool is_temporary) {
    zp_cell *cell = &zp_recording.cells[zp_own_cell(thread, sample.cell)];
    zp_tally weight = zp_sample_weight(sample.size_bytes, mean_bytes);
    zp_peak_save(cell);
    add_weight(&cell->heap.released, weight);
    if (is_temporary) cell->heap.temporary += weight.count;
    zp_peak_add(thread, -(int64_t)weight.bytes);
}

static void add_sample(zp_thread *thread, const void *block, zp_block sample) {
    zp_block replaced;
    if (!put_sample(thread, (uintptr_t)block, sample, &replaced)) {
        zp_count_loss(thread->is_locked ? ZP_LOSS_EVENTS_IN_HANDLERS : ZP_LOSS_BLOCKS_UNTRACKED);
        return;
    }
    if (replaced.cell) {
        zp_count_loss(ZP_LOSS_FREES_UNSEEN);
        release_sample(thread, replaced, false);
    }
    if (zp_peak_on_growth) zp_peak_on_growth(thread, NULL);
    zp_cell *cell = &zp_recording.cells[sample.cell];
    zp_tally weight = zp_sample_weight(sample.size_bytes, mean_bytes);
    zp_peak_save(cell);
    add_weight(&cell->heap.allocated, weight);
    zp_peak_grow(thread, weight.bytes, NULL);
    sampler_of(thread)->last_sample = block;
    sampler_of(thread)->count_at_last_sample = thread->light->allocated.count;
}

void *zp_light_allocated(zp_thread *thread, void *block, size_t size_bytes, uint32_t detail) {
    if (!block || zp_lightly_allocating(thread, size_bytes)) return block;
    zp_tally_add(&thread->light->allocated, size_bytes);
    draw_next_sample(thread);
    detail = zp_detail_with_size(detail, size_bytes);
    add_sample(thread, block,
               (zp_block){zp_cell_here(thread, ZP_CELL_HEAP_SAMPLE, detail), size_bytes});
    return block;
}

void zp_light_releasing(zp_thread *thread, const void *block) {
    if (!zp_is_paused()) thread->light->frees++;
    zp_block sample = take_sample(thread, (uintptr_t)block);
    const thread_sampler *own = sampler_of(thread);
    if (sample.cell)
        release_sample(thread, sample,
                       own->last_sample == block &&
                           own->count_at_last_sample == thread->light->allocated.count);
}

void zp_light_begin_call(zp_thread *thread, zp_light_call *call, uintptr_t old_address) {
    call->before = *thread->light;
    call->old_address = old_address;
    call->old_sample = old_address ? take_sample(thread, old_address) : (zp_block){0};
}

/* Takes back what hooks counted during the call, such as a pool's chunk. */
static void undo_inner_calls(zp_thread *thread, const zp_light_counters *before) {
    const thread_sampler *own = sampler_of(thread);
    bool has_sampled = own->count_at_last_sample > before->allocated.count;
    zp_block sample =
        has_sampled ? take_sample(thread, (uintptr_t)own->last_sample) : (zp_block){0};
    if (sample.cell) {
        zp_tally weight = zp_sample_weight(sample.size_bytes, mean_bytes);
        add_weight(&zp_recording.cells[sample.cell].heap.allocated,
                   (zp_tally){-weight.count, -weight.bytes});
        zp_peak_add(thread, -(int64_t)weight.bytes);
    }
    *thread->light = *before;
}

bool zp_light_end_call(zp_thread *thread, const zp_light_call *call, void *block, size_t size_bytes,
                       uint32_t allocator) {
    zp_light_counters *totals = thread->light;
    uint64_t inner_count = totals->allocated.count - call->before.allocated.count;
    uint64_t extra_bytes = totals->allocated.bytes - call->before.allocated.bytes - size_bytes;
    bool has_inner_block = block && inner_count == 1 && extra_bytes <= ZP_HEADER_ALLOWANCE_BYTES;
    if (inner_count && !has_inner_block) undo_inner_calls(thread, &call->before);
    totals->frees = call->before.frees;
    totals->reallocs = call->before.reallocs;

    bool is_old_gone = call->old_address && (block || !size_bytes);
    zp_block none;
    if (call->old_sample.cell && is_old_gone)
        release_sample(thread, call->old_sample, false);
    else if (call->old_sample.cell)
        put_sample(thread, call->old_address, call->old_sample, &none);
    if (zp_is_paused()) return true;

    bool is_counted_here = has_inner_block || zp_is_sampling;
    bool is_resized = is_old_gone && block && is_counted_here;
    totals->reallocs += is_resized;
    totals->frees += is_old_gone && !is_resized;
    if (is_counted_here && !has_inner_block)
        zp_light_allocated(thread, block, size_bytes,
                           allocator | (is_resized ? ZP_HEAP_RESIZED : 0));
    return is_counted_here;
}

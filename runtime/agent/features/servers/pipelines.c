#include "features/servers/pipelines.h"

#include "base/memory.h"
#include "base/now.h"

#define PLACE_BITS 10
#define BATCH_LIMIT 4096 /* later commands join the last batch */
#define MIXED_NAME "(pipeline)"

typedef struct {
    zp_span span;
    uint32_t command_count;
    bool is_ended;
} batch;

struct zp_pipeline {
    _Atomic(const void *) connection;
    batch *batches;
    uint32_t oldest, count;
    uint64_t last_end_ns;
    bool outlasts_results, has_result;
};

static zp_pipeline places[1 << PLACE_BITS];

static zp_pipeline *place_of(const void *connection) {
    return &places[zp_mix(0, (uintptr_t)connection) >> (64 - PLACE_BITS)];
}

zp_pipeline *zp_pipeline_of(const void *connection) {
    zp_pipeline *place = place_of(connection);
    return connection && place->connection == connection ? place : NULL;
}

zp_pipeline *zp_pipeline_open(const void *connection, bool outlasts_results) {
    zp_pipeline *place = place_of(connection);
    const void *holder = NULL;
    if (!zp_spans_are_timed ||
        (!atomic_compare_exchange_strong(&place->connection, &holder, connection) &&
         holder != connection))
        return NULL;
    if (!place->batches)
        place->batches = zp_memory_map(BATCH_LIMIT * sizeof(batch), ZP_KEPT_ON_FORK);
    place->oldest = place->count = 0;
    place->has_result = false;
    place->outlasts_results = outlasts_results;
    if (!place->batches) zp_pipeline_close(place);
    return zp_pipeline_of(connection);
}

void zp_pipeline_close(zp_pipeline *pipeline) {
    if (pipeline) pipeline->connection = NULL;
}

static batch *newest_of(const zp_pipeline *pipeline) {
    return &pipeline->batches[(pipeline->oldest + pipeline->count - 1) % BATCH_LIMIT];
}

static void add_query(batch *to, zp_thread *thread, const zp_span *query) {
    if (!to->span.start_ns) to->span = *query;
    if (to->span.name == query->name) return;
    zp_span mixed = {.category = ZP_SPAN_QUERY,
                     .name = zp_span_name(ZP_SPAN_QUERY, MIXED_NAME, sizeof MIXED_NAME - 1),
                     .extra_count = -1};
    zp_span_open(thread, &mixed);
    if (mixed.start_ns) mixed.start_ns = to->span.start_ns;
    to->span = mixed;
}

void zp_pipeline_add(zp_pipeline *pipeline, zp_thread *thread, const zp_span *query) {
    if (!pipeline) return;
    if (!pipeline->count || (newest_of(pipeline)->is_ended && pipeline->count < BATCH_LIMIT)) {
        pipeline->count++;
        *newest_of(pipeline) = (batch){0};
    }
    newest_of(pipeline)->command_count++;
    if (query) add_query(newest_of(pipeline), thread, query);
}

void zp_pipeline_end_batch(zp_pipeline *pipeline) {
    if (pipeline && pipeline->count) newest_of(pipeline)->is_ended = true;
}

void zp_pipeline_take_result(zp_pipeline *pipeline) {
    if (pipeline) pipeline->has_result = true;
}

void zp_pipeline_end_results(zp_pipeline *pipeline, zp_thread *thread) {
    if (!pipeline || !pipeline->has_result || !pipeline->count) return;
    pipeline->has_result = false;
    batch *oldest = &pipeline->batches[pipeline->oldest];
    if (--oldest->command_count) return;
    if (oldest->span.start_ns)
        oldest->span.start_ns = zp_larger(oldest->span.start_ns, pipeline->last_end_ns);
    zp_span_close(thread, &oldest->span);
    pipeline->last_end_ns = zp_now_ns();
    pipeline->oldest = --pipeline->count ? (pipeline->oldest + 1) % BATCH_LIMIT : 0;
    if (!pipeline->count && !pipeline->outlasts_results) zp_pipeline_close(pipeline);
}

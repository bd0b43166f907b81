#include "features/spans/spans.h"

#include "base/memory.h"
#include "base/now.h"
#include "base/settings.h"
#include "core/cells/cells.h"
#include "core/process/pause.h"
#include "core/record/names.h"
#include "features/taps/taps.h"
#include "features/timeline/timeline.h"

#define ROUTE_LIMIT 1000
#define OTHER_NAME_LIMIT 4000
#define OTHER "(other)"

static struct {
    _Atomic uint32_t name_counts[ZP_SPAN_CATEGORY_COUNT];
    _Atomic(zp_route_record *) routes[ZP_NAME_LIMIT];
} * spans;

bool zp_is_serving, zp_spans_are_timed;

typedef struct {
    uint16_t span_route, ambient_route;
    uint32_t flow_count;
} thread_spans;

static zp_thread_part part;

static thread_spans *spans_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_spans_start(void) {
    zp_is_serving = zp_setting_is_on("SERVE");
    zp_spans_are_timed = zp_is_serving || zp_setting_is_on("TIMESTAMPS");
    spans = zp_memory_map(sizeof *spans, ZP_WIPED_ON_FORK);
    return spans && zp_thread_add_part(&part, sizeof(thread_spans));
}

void zp_spans_enrol(zp_thread *thread) {
    *spans_of(thread) = (thread_spans){0};
}

uint16_t zp_span_name(zp_span_category category, const char *chars, size_t length) {
    uint32_t name = zp_name_find(chars, length);
    if (name) return (uint16_t)name;
    uint32_t limit = category == ZP_SPAN_REQUEST ? ROUTE_LIMIT : OTHER_NAME_LIMIT;
    if (spans->name_counts[category] < limit) {
        spans->name_counts[category]++;
        return (uint16_t)zp_name_intern(chars, length);
    }
    zp_count_loss(ZP_LOSS_SPANS_UNNAMED);
    return (uint16_t)zp_name_intern(OTHER, sizeof OTHER - 1);
}

uint64_t zp_flow_start(zp_thread *thread) {
    uint64_t flow = (uint64_t)thread->number << 32 | ++spans_of(thread)->flow_count;
    if (zp_timeline.categories) zp_timeline_add(thread, ZP_ENTRY_FLOW_OUT, 0, flow);
    return flow;
}

static zp_route_record *route_named(uint16_t name) {
    zp_route_record *route = spans->routes[name];
    if (route) return route;
    route = zp_record_new(sizeof *route);
    if (!route) return NULL;
    route->name = name;
    zp_record_publish(ZP_LIST_ROUTES, &route->record);
    spans->routes[name] = route;
    return route;
}

static void count_request(const zp_span *request, uint64_t elapsed_ns) {
    zp_route_record *route = route_named(request->name);
    if (!route) return;
    route->latencies[zp_latency_bucket(elapsed_ns / 1000)]++;
    for (size_t i = 0; request->status && i < ZP_ROUTE_STATUSES; i++) {
        uint64_t status = route->statuses[i].status;
        if (!status)
            atomic_compare_exchange_strong(&route->statuses[i].status, &status, request->status);
        if (status && status != request->status) continue;
        route->statuses[i].count++;
        return;
    }
}

/* A span that was open at a fork belongs to the parent's recording. */
static bool is_inherited(const zp_span *span) {
    return span->pid != zp_recording.header->pid;
}

static uint32_t detail_of(const zp_span *span) {
    return span->function ? span->function | ZP_SPAN_NAMED_BY_PATH : span->name;
}

void zp_span_open(zp_thread *thread, zp_span *span) {
    if (zp_is_paused()) return;
    bool is_request = span->category == ZP_SPAN_REQUEST;
    uint16_t route = thread->route;
    if (is_request) thread->route = span->name;
    span->cell = zp_cell_here(thread, ZP_CELL_SPAN + span->category, detail_of(span));
    thread->route = route;
    zp_recording.cells[span->cell].timed.count += (uint64_t)(1 + span->extra_count);
    span->pid = zp_recording.header->pid;
    if (is_request || zp_spans_are_timed) span->start_ns = zp_now_ns();
}

uint16_t zp_route_set(zp_thread *thread, uint16_t route) {
    uint16_t outer_route = spans_of(thread)->span_route;
    spans_of(thread)->span_route = route;
    thread->route = route ? route : spans_of(thread)->ambient_route;
    return outer_route;
}

void zp_route_set_ambient(zp_thread *thread, uint16_t route) {
    spans_of(thread)->ambient_route = route;
    if (!spans_of(thread)->span_route) thread->route = route;
}

/* These two tell the timeline and the taps. */

static void show_entry(zp_thread *thread, zp_span *span) {
    uint32_t label = ZP_LABEL(span->category, detail_of(span));
    bool is_first_piece = !span->was_entered;
    span->was_entered = true;
    bool is_wanted = zp_timeline.categories & 1u << span->category;
    /* The arrow from a thread's creator leads to whatever of the thread is traced. */
    if (span->flow && is_first_piece &&
        (is_wanted || (span->category == ZP_SPAN_TASK && zp_timeline.categories)))
        zp_timeline_add(thread, ZP_ENTRY_FLOW_IN, 0, span->flow);
    zp_entry_type type = is_first_piece ? ZP_ENTRY_ENTER : ZP_ENTRY_RESUME;
    span->is_traced = is_wanted && zp_timeline_add(thread, type, label, 0);
    zp_taps_enter_span(thread, label, span->name);
}

static void show_exit(zp_thread *thread, const zp_span *span) {
    uint32_t label = ZP_LABEL(span->category, detail_of(span));
    zp_taps_exit_span(thread, label);
    if (span->category == ZP_SPAN_TASK && zp_timeline.categories) zp_timeline_settle_heap(thread);
    if (span->is_traced) zp_timeline_add(thread, ZP_ENTRY_EXIT, label, span->status);
}

void zp_span_enter(zp_thread *thread, zp_span *span) {
    if (!span->cell) span->pid = zp_recording.header->pid;
    if (is_inherited(span)) return;
    if (span->category == ZP_SPAN_REQUEST && span->crosses_calls)
        zp_route_set_ambient(thread, span->name);
    else if (span->category == ZP_SPAN_REQUEST)
        span->outer_route = zp_route_set(thread, span->name);
    show_entry(thread, span);
}

void zp_span_leave(zp_thread *thread, const zp_span *span) {
    if (is_inherited(span)) return;
    show_exit(thread, span);
    if (span->category == ZP_SPAN_REQUEST && span->crosses_calls)
        zp_route_set_ambient(thread, 0);
    else if (span->category == ZP_SPAN_REQUEST)
        zp_route_set(thread, span->outer_route);
}

void zp_span_close(zp_thread *thread, const zp_span *span) {
    if (!span->start_ns || is_inherited(span)) return;
    uint64_t elapsed_ns = zp_now_ns() - span->start_ns;
    zp_recording.cells[zp_own_cell(thread, span->cell)].timed.elapsed_ns += elapsed_ns;
    if (span->category == ZP_SPAN_REQUEST) count_request(span, elapsed_ns);
}

void zp_span_begin(zp_thread *thread, zp_span *span) {
    zp_span_open(thread, span);
    zp_span_enter(thread, span);
}

void zp_span_end(zp_thread *thread, zp_span *span) {
    zp_span_leave(thread, span);
    zp_span_close(thread, span);
}

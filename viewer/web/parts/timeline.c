/* The timeline as slices, in rows: one row for each depth of each thread, in order of time. Without
 * timestamps, an event's number stands for its time. */
#include "analysis/trace/timeline.h"

#include <stdlib.h>

#include "web/parts/parts.h"

/* More would be too much for a browser. Each thread then loses the same share of its oldest. */
#define MOST_EVENTS 4000000

typedef struct {
    int64_t start, end;
    uint32_t name;
    int32_t status; /* HTTP's or 0; -1 if it never ended */
    zp_event_kind entry;
} slice;

typedef ZP_ARRAY(slice) slice_row;

typedef struct {
    int64_t at, change_bytes;
} heap_change;

typedef struct {
    zp_timeline timeline;
    zp_part_column *starts, *lengths, *names, *statuses, *entries, *flows;
    ZP_ARRAY(slice_row) rows; /* of the current thread */
    ZP_ARRAY(heap_change) heap;
    int64_t omitted;
} slicer;

static void take_mark(slicer *self, size_t thread, const zp_timeline_step *step, int64_t at) {
    if (step->mark == ZP_MARK_HEAP) {
        ZP_PUSH(&self->heap, (heap_change){at, step->value});
        return;
    }
    int64_t flow[] = {step->value, step->mark == ZP_MARK_FLOW_IN, (int64_t)thread,
                      (int64_t)step->depth, at};
    for (size_t i = 0; i < ZP_COUNT_OF(flow); i++) zp_column_push(self->flows, flow[i]);
}

static void slice_thread(slicer *self, size_t thread) {
    const zp_timeline *timeline = &self->timeline;
    double kept = (double)MOST_EVENTS / ((double)timeline->event_count + 1);
    double first_kept = (1 - kept) * (double)timeline->threads.items[thread].event_count;
    for (zp_timeline_walk walk = zp_timeline_walk_of(timeline, thread); zp_timeline_next(&walk);) {
        const zp_timeline_step *step = &walk.step;
        int64_t at = timeline->has_timestamps ? step->time_ns : (int64_t)walk.position;
        if (step->is_mark) {
            take_mark(self, thread, step, at);
            continue;
        }
        while (self->rows.count <= step->depth) ZP_PUSH(&self->rows, (slice_row){0});
        slice_row *row = &self->rows.items[step->depth];
        if (zp_event_enters(step->kind)) {
            ZP_PUSH(row, (slice){.start = at, .name = step->name, .entry = step->kind});
        } else if ((double)walk.position < first_kept) {
            row->count--;
            self->omitted += 2;
        } else if (row->count > 0) {
            row->items[row->count - 1].end = at;
            row->items[row->count - 1].status = step->kind == ZP_EVENT_CUT ? -1 : step->value;
        }
    }
}

static void add_thread(slicer *self, size_t thread, json_object *entry) {
    zp_json_set_number(entry, "number", self->timeline.threads.items[thread].number);
    zp_json_set_text(entry, "name", self->timeline.threads.items[thread].name);
    json_object *counts = zp_json_set_array(entry, "counts");
    slice_thread(self, thread);
    for (size_t depth = 0; depth < self->rows.count; depth++) {
        const slice_row *row = &self->rows.items[depth];
        json_object_array_add(counts, json_object_new_int64((int64_t)row->count));
        for (size_t i = 0; i < row->count; i++) {
            zp_column_push(self->starts, row->items[i].start);
            zp_column_push(self->lengths, row->items[i].end - row->items[i].start);
            zp_column_push(self->names, row->items[i].name);
            zp_column_push(self->statuses, row->items[i].status);
            zp_column_push(self->entries, row->items[i].entry);
        }
        free(row->items);
    }
    self->rows.count = 0;
}

static int by_time(const void *left, const void *right) {
    const heap_change *a = left, *b = right;
    return (a->at > b->at) - (a->at < b->at);
}

static void add_heap(slicer *self, zp_part *part) {
    zp_part_column *times = zp_part_add_delta_column(part, "heapTimes");
    zp_part_column *sizes = zp_part_add_delta_column(part, "heapBytes");
    bool threads_share_an_axis = self->timeline.has_timestamps || self->timeline.threads.count == 1;
    if (self->heap.count == 0 || !threads_share_an_axis) return;
    qsort(self->heap.items, self->heap.count, sizeof *self->heap.items, by_time);
    int64_t bytes = self->timeline.heap_bytes, peak_bytes = 1;
    for (size_t i = 0; i < self->heap.count; i++) {
        zp_column_push(times, self->heap.items[i].at);
        zp_column_push(sizes, bytes += self->heap.items[i].change_bytes);
        if (bytes > peak_bytes) peak_bytes = bytes;
    }
    zp_json_set_number(part->json, "heapPeakBytes", peak_bytes);
}

bool zp_part_timeline(const zp_part_request *request, zp_part *part) {
    zp_filters filters = request->site->content.filters;
    slicer self = {0};
    ecoprof_error error;
    bool is_open = zp_timeline_open(&self.timeline, request->profile, &filters, &error);
    zp_json_set_text(part->json, "refusal", is_open ? NULL : error.message);
    if (!is_open) return true;

    json_object *labels = zp_json_set_array(part->json, "labels");
    for (size_t i = 0; i < self.timeline.names.count; i++) {
        const zp_timeline_name *name = &self.timeline.names.items[i];
        json_object *label = zp_json_add_row(labels);
        zp_json_set_text(label, "name", name->name);
        zp_json_set_text(label, "category", name->category);
        zp_json_set_number(label, "id", name->function);
    }
    self.starts = zp_part_add_delta_column(part, "starts");
    self.lengths = zp_part_add_column(part, "lengths");
    self.names = zp_part_add_column(part, "names");
    self.statuses = zp_part_add_column(part, "statuses");
    self.entries = zp_part_add_column(part, "entries");
    self.flows = zp_part_add_column(part, "flows");
    json_object *threads = zp_json_set_array(part->json, "threads");
    for (size_t i = 0; i < self.timeline.threads.count; i++)
        add_thread(&self, i, zp_json_add_row(threads));
    add_heap(&self, part);
    zp_json_set_flag(part->json, "isLight", zp_profile_is_light(request->profile));
    zp_json_set_number(part->json, "dropped", self.timeline.dropped);
    zp_json_set_number(part->json, "omitted", self.omitted);
    zp_json_set_flag(part->json, "hasTimestamps", self.timeline.has_timestamps);
    zp_json_set_text(part->json, "lack", self.timeline.lacks_calls ? ZP_LACKS_CALLS_WARNING : NULL);
    free(self.rows.items);
    free(self.heap.items);
    zp_timeline_close(&self.timeline);
    return true;
}

/* Slices are written as they are read. Arrows and the heap's counter join threads, so they follow.
 *
 * Without timestamps each step takes a microsecond, and a thread or a job starts no earlier than
 * the step that made it. No two steps of a thread have the same time, since readers break ties in
 * different ways. */
#include "export/chrome_trace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/costs/metrics.h"
#include "analysis/trace/timeline.h"
#include "containers/map.h"
#include "output/stream.h"

#define STEP_NS 1000

typedef struct {
    int64_t tid, time_ns; /* tid is 0 until it is known */
} place;

typedef struct {
    place from, to;
    bool is_in_slice;
} arrow;

typedef struct {
    int64_t time_ns, change_bytes;
} heap_change;

typedef struct {
    zp_timeline timeline;
    zp_stream *out;
    char **labels;
    zp_map arrow_ids; /* a flow -> 1 + an index of arrows */
    ZP_ARRAY(arrow) arrows;
    ZP_ARRAY(heap_change) heap;
    bool is_heap_estimated;
    place now;
    uint32_t arriving; /* the arrow that ends at the next entry, or 0 */
} exporter;

/* Leaves the object open. */
static void begin_event(exporter *self, const char *phase, place at) {
    zp_stream_text(self->out, ",\n{\"ph\":\"");
    zp_stream_bytes(self->out, phase, 1);
    zp_stream_text(self->out, "\",\"pid\":1,\"tid\":");
    zp_stream_number(self->out, (uint64_t)at.tid, 0);
    zp_stream_text(self->out, ",\"ts\":");
    zp_stream_us(self->out, (uint64_t)at.time_ns, 0);
}

static void end_with_name_argument(exporter *self, const char *name) {
    char *quoted = zp_json_quote(name);
    zp_stream_text(self->out, ",\"args\":{\"name\":");
    zp_stream_text(self->out, quoted);
    zp_stream_text(self->out, "}}");
    free(quoted);
}

static char *label_of(const zp_timeline_name *name) {
    /* speedscope takes a trace that has one of these names for another format. */
    bool is_reserved = strcmp(name->name, "Profile") == 0 ||
                       strcmp(name->name, "CpuProfile") == 0 ||
                       strcmp(name->name, "ProfileChunk") == 0;
    char *safe = zp_format("%s%s", name->name, is_reserved ? " " : "");
    char *category = zp_json_quote(name->category), *text = zp_json_quote(safe);
    char *label = zp_format(",\"cat\":%s,\"name\":%s}", category, text);
    free(safe);
    free(category);
    free(text);
    return label;
}

static void advance(exporter *self, int64_t time_ns) {
    self->now.time_ns += self->timeline.has_timestamps ? 1 : STEP_NS;
    if (time_ns > self->now.time_ns) self->now.time_ns = time_ns;
}

static uint32_t arrow_id(exporter *self, int64_t flow) {
    uint32_t *id = zp_map_at(&self->arrow_ids, (uint64_t)flow);
    if (!*id) {
        ZP_PUSH(&self->arrows, (arrow){0});
        *id = (uint32_t)self->arrows.count;
    }
    return *id;
}

static void note_mark(exporter *self, const zp_timeline_step *step) {
    if (step->mark == ZP_MARK_HEAP) {
        ZP_PUSH(&self->heap, (heap_change){-1, step->value});
        return;
    }
    uint32_t id = arrow_id(self, step->value);
    arrow *flow = &self->arrows.items[id - 1];
    if (step->mark == ZP_MARK_FLOW_OUT) {
        advance(self, step->time_ns);
        flow->from = self->now;
        flow->is_in_slice = step->depth > 0;
        advance(self, 0);
    } else {
        self->arriving = id;
        if (flow->from.time_ns > self->now.time_ns) self->now.time_ns = flow->from.time_ns;
    }
}

/* The agent notices a change at the event that follows it. */
static void date_heap_changes(exporter *self) {
    for (size_t i = self->heap.count; i && self->heap.items[i - 1].time_ns < 0; i--)
        self->heap.items[i - 1].time_ns = self->now.time_ns;
}

static void write_event(exporter *self, const zp_timeline_step *step) {
    bool enters = zp_event_enters(step->kind);
    advance(self, step->time_ns);
    if (step->value > 0) {
        begin_event(self, "i", self->now);
        zp_stream_text(self->out, ",\"s\":\"t\",\"cat\":\"request\",\"name\":\"status ");
        zp_stream_number(self->out, (uint64_t)step->value, 0);
        zp_stream_text(self->out, "\"}");
    }
    begin_event(self, enters ? "B" : "E", self->now);
    zp_stream_text(self->out, self->labels[step->name]);
    if (enters && self->arriving) self->arrows.items[self->arriving - 1].to = self->now;
    self->arriving = 0;
}

static void write_thread(exporter *self, size_t index) {
    const zp_timeline_thread *thread = &self->timeline.threads.items[index];
    self->now = (place){thread->number % UINT32_MAX + 1, 0};
    self->arriving = 0;
    char *fallback = zp_format("thread %" PRId64, thread->number);
    begin_event(self, "M", self->now);
    zp_stream_text(self->out, ",\"name\":\"thread_name\"");
    end_with_name_argument(self, *thread->name ? thread->name : fallback);
    free(fallback);
    for (zp_timeline_walk walk = zp_timeline_walk_of(&self->timeline, index);
         !self->out->has_failed && zp_timeline_next(&walk);) {
        (walk.step.is_mark ? note_mark : write_event)(self, &walk.step);
        if (!walk.step.is_mark || walk.step.mark == ZP_MARK_FLOW_OUT) date_heap_changes(self);
    }
    advance(self, 0);
    date_heap_changes(self);
}

static void write_arrow_end(exporter *self, const char *phase, place at, size_t id) {
    begin_event(self, phase, at);
    zp_stream_text(self->out, ",\"id\":");
    zp_stream_number(self->out, id, 0);
    zp_stream_text(self->out, *phase == 'f' ? ",\"bp\":\"e\"" : "");
    zp_stream_text(self->out, ",\"cat\":\"flow\",\"name\":\"creates\"}");
}

static void write_arrows(exporter *self) {
    for (size_t id = 1; id <= self->arrows.count; id++) {
        const arrow *flow = &self->arrows.items[id - 1];
        if (!flow->from.tid || !flow->to.tid || flow->from.time_ns > flow->to.time_ns) continue;
        /* An arrow must start in a slice. */
        if (!flow->is_in_slice) {
            begin_event(self, "X", flow->from);
            zp_stream_text(self->out, ",\"dur\":0.001,\"cat\":\"flow\",\"name\":\"[create]\"}");
        }
        write_arrow_end(self, "s", flow->from, id);
        write_arrow_end(self, "f", flow->to, id);
    }
}

static int compare_changes(const void *left, const void *right) {
    const heap_change *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void write_heap_size(exporter *self, int64_t time_ns, int64_t bytes) {
    begin_event(self, "C", (place){1, time_ns});
    zp_stream_text(self->out, self->is_heap_estimated ? ",\"name\":\"heap (estimated)\""
                                                      : ",\"name\":\"heap\"");
    zp_stream_text(self->out, ",\"args\":{\"bytes\":");
    zp_stream_number(self->out, bytes > 0 ? (uint64_t)bytes : 0, 0);
    zp_stream_text(self->out, "}}");
}

static void write_heap(exporter *self) {
    const heap_change *changes = self->heap.items;
    size_t count = self->heap.count;
    if (count) qsort(self->heap.items, count, sizeof *changes, compare_changes);
    int64_t bytes = self->timeline.heap_bytes;
    if (!self->timeline.dropped) write_heap_size(self, 0, bytes);
    for (size_t i = 0; i < count; i++) {
        bytes += changes[i].change_bytes;
        if (i + 1 == count || changes[i + 1].time_ns != changes[i].time_ns)
            write_heap_size(self, changes[i].time_ns, bytes);
    }
}

static void write_trace(exporter *self, const char *program, bool has_every_thread) {
    zp_stream_text(self->out,
                   "{\"traceEvents\":[\n"
                   "{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"ts\":0,\"name\":\"process_name\"");
    end_with_name_argument(self, program);
    for (size_t i = 0; i < self->timeline.threads.count; i++) write_thread(self, i);
    write_arrows(self);
    if (has_every_thread) write_heap(self);
    zp_stream_text(self->out, "\n],\n\"otherData\":{\"dropped\":");
    zp_stream_number(self->out, (uint64_t)self->timeline.dropped, 0);
    zp_stream_text(self->out, self->timeline.has_timestamps ? ",\"time\":\"elapsed\"}}\n"
                                                            : ",\"time\":\"order only\"}}\n");
}

bool zp_chrome_trace_write(const ecoprof *profile, const zp_report_options *options, FILE *out,
                           ecoprof_error *error) {
    exporter self = {0};
    if (!zp_timeline_open(&self.timeline, profile, &options->filters, error)) return false;
    size_t name_count = self.timeline.names.count;
    self.labels = zp_allocate(name_count + 1, sizeof *self.labels);
    for (size_t i = 0; i < name_count; i++)
        self.labels[i] = label_of(&self.timeline.names.items[i]);
    self.out = zp_stream_open(out);
    self.is_heap_estimated = zp_profile_is_light(profile);
    write_trace(&self, ecoprof_text(profile, profile->run.program), !options->filters.thread);
    zp_stream_close(self.out);
    for (size_t i = 0; i < name_count; i++) free(self.labels[i]);
    free((void *)self.labels);
    free(self.arrows.items);
    free(self.heap.items);
    zp_map_free(&self.arrow_ids);
    zp_timeline_close(&self.timeline);
    return true;
}

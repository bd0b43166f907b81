#include "report/timeline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/trace/timeline.h"
#include "output/stream.h"
#include "terminal/text.h"

#define INDENT_LIMIT 40

typedef struct {
    zp_timeline timeline;
    zp_stream *out;
    char **labels; /* for each name, as it is printed */
    size_t row_limit, printed;
    ZP_ARRAY(int64_t) starts_ns; /* by depth */
} printer;

typedef void event_printer(printer *self, const zp_timeline_walk *walk);

static void print_events(printer *self, size_t thread, event_printer *print) {
    size_t count = 0, open_count = 0;
    for (zp_timeline_walk walk = zp_timeline_walk_of(&self->timeline, thread);
         !self->out->has_failed && zp_timeline_next(&walk);) {
        if (walk.step.is_mark) continue;
        bool enters = zp_event_enters(walk.step.kind);
        if (count >= self->row_limit && (enters || walk.step.depth >= open_count)) continue;
        open_count = walk.step.depth + enters;
        print(self, &walk);
        count++;
        self->printed++;
    }
}

static void print_json_event(printer *self, const zp_timeline_walk *walk) {
    static const char *const remarks[ZP_EVENT_KIND_COUNT] = {
        [ZP_EVENT_RESUME] = ", \"resumed\": true",
        [ZP_EVENT_RESTORE] = ", \"restored\": true",
        [ZP_EVENT_CUT] = ", \"unfinished\": true"};
    const zp_timeline_step *step = &walk->step;
    zp_stream *out = self->out;
    if (self->printed) zp_stream_text(out, ",");
    zp_stream_text(out, "\n    {\"thread\": ");
    zp_stream_number(out, (uint64_t)walk->thread->number, 0);
    zp_stream_text(out, ", \"seq\": ");
    zp_stream_number(out, (uint64_t)step->seq, 0);
    zp_stream_text(out, ", \"depth\": ");
    zp_stream_number(out, step->depth, 0);
    zp_stream_text(out,
                   zp_event_enters(step->kind) ? ", \"kind\": \"enter\"" : ", \"kind\": \"exit\"");
    zp_stream_text(out, self->labels[step->name]);
    if (self->timeline.has_timestamps) {
        zp_stream_text(out, ", \"time_us\": ");
        zp_stream_us(out, (uint64_t)step->time_ns, 0);
    }
    if (step->value > 0) {
        zp_stream_text(out, ", \"status\": ");
        zp_stream_number(out, (uint64_t)step->value, 0);
    }
    if (remarks[step->kind]) zp_stream_text(out, remarks[step->kind]);
    zp_stream_text(out, "}");
}

static char *json_label(const zp_timeline_name *name) {
    char *category = zp_json_quote(name->category), *text = zp_json_quote(name->name);
    char *label = zp_format(", \"category\": %s, \"name\": %s", category, text);
    free(category);
    free(text);
    return label;
}

static void print_json(printer *self) {
    zp_stream_text(self->out, "{\n  \"dropped\": ");
    zp_stream_number(self->out, (uint64_t)self->timeline.dropped, 0);
    if (self->timeline.lacks_calls)
        zp_stream_text(self->out, ",\n  \"warnings\": [\"" ZP_LACKS_CALLS_WARNING "\"]");
    zp_stream_text(self->out, ",\n  \"events\": [");
    for (size_t i = 0; i < self->timeline.threads.count; i++)
        print_events(self, i, print_json_event);
    zp_stream_text(self->out, self->printed ? "\n  ]\n}\n" : "]\n}\n");
}

static void print_heading(printer *self, const zp_timeline_thread *thread) {
    char *name = zp_text_printable(thread->name);
    char *heading =
        zp_format("\nthread %" PRId64 "%s%s\n       seq  depth%s\n", thread->number,
                  *name ? ": " : "", name, self->timeline.has_timestamps ? "        time_us" : "");
    zp_stream_text(self->out, heading);
    free(heading);
    free(name);
}

static void print_duration(printer *self, const zp_timeline_step *step) {
    ZP_RESERVE(&self->starts_ns, step->depth + 1);
    if (zp_event_enters(step->kind)) {
        self->starts_ns.items[step->depth] = step->time_ns;
        return;
    }
    zp_stream_text(self->out, "  ");
    zp_stream_us(self->out, (uint64_t)(step->time_ns - self->starts_ns.items[step->depth]), 0);
    zp_stream_text(self->out, " us");
}

static void print_text_event(printer *self, const zp_timeline_walk *walk) {
    static const char *const remarks[ZP_EVENT_KIND_COUNT] = {[ZP_EVENT_RESUME] = "  (resumed)",
                                                             [ZP_EVENT_RESTORE] =
                                                                 "  (began earlier)",
                                                             [ZP_EVENT_CUT] = "  (unfinished)"};
    const zp_timeline_step *step = &walk->step;
    zp_stream *out = self->out;
    if (!self->printed) print_heading(self, walk->thread);
    zp_stream_number(out, (uint64_t)step->seq, 10);
    zp_stream_number(out, step->depth, 7);
    if (self->timeline.has_timestamps) zp_stream_us(out, (uint64_t)step->time_ns, 15);
    for (size_t level = 0; level <= step->depth && level <= INDENT_LIMIT; level++)
        zp_stream_text(out, "  ");
    zp_stream_text(out, zp_event_enters(step->kind) ? "> " : "< ");
    zp_stream_text(out, self->labels[step->name]);
    if (step->value > 0) {
        zp_stream_text(out, "  status ");
        zp_stream_number(out, (uint64_t)step->value, 0);
    }
    if (self->timeline.has_timestamps) print_duration(self, step);
    if (remarks[step->kind]) zp_stream_text(out, remarks[step->kind]);
    zp_stream_text(out, "\n");
}

static char *text_label(const zp_timeline_name *name) {
    char *raw = name->is_call ? NULL : zp_format("[%s] %s", name->category, name->name);
    char *label = zp_text_printable(raw ? raw : name->name);
    free(raw);
    return label;
}

static void print_count(printer *self, const char *before, size_t count, const char *after) {
    zp_stream_text(self->out, before);
    zp_stream_number(self->out, count, 0);
    zp_stream_text(self->out, after);
}

static void print_text(printer *self) {
    const zp_timeline *timeline = &self->timeline;
    size_t shown = 0;
    print_count(self, "Timeline: ", timeline->event_count, " events\n");
    for (size_t i = 0; i < timeline->threads.count; i++) {
        self->printed = 0;
        print_events(self, i, print_text_event);
        shown += self->printed;
    }
    if (shown < timeline->event_count)
        print_count(self, "\n", timeline->event_count - shown,
                    " events are hidden by the filters\n");
    if (timeline->dropped)
        print_count(self, "\nwarning: ", (size_t)timeline->dropped,
                    " events were dropped, and the newest kept; raise --trace-limit\n");
    if (timeline->lacks_calls) zp_stream_text(self->out, "\nwarning: " ZP_LACKS_CALLS_WARNING "\n");
}

bool zp_timeline_print(const ecoprof *profile, const zp_report_options *options, FILE *out,
                       ecoprof_error *error) {
    printer self = {.row_limit = options->rows ? options->rows : SIZE_MAX};
    if (!zp_timeline_open(&self.timeline, profile, &options->filters, error)) return false;
    size_t name_count = self.timeline.names.count;
    self.labels = zp_allocate(name_count + 1, sizeof *self.labels);
    for (size_t i = 0; i < name_count; i++)
        self.labels[i] = (options->json ? json_label : text_label)(&self.timeline.names.items[i]);
    self.out = zp_stream_open(out);
    (options->json ? print_json : print_text)(&self);
    zp_stream_close(self.out);
    for (size_t i = 0; i < name_count; i++) free(self.labels[i]);
    free((void *)self.labels);
    free(self.starts_ns.items);
    zp_timeline_close(&self.timeline);
    return true;
}

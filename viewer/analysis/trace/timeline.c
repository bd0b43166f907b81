/* The tables are checked once, when they are opened, so a walk can trust them. */
#include "analysis/trace/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"

#include "analysis/costs/ownership.h"

/* With these no sum can overflow. */
#define MAX_NUMBER (INT64_C(1) << 61)
#define MAX_HEAP_CHANGE (INT64_C(1) << 29)

static const int64_t *numbers(const ecoprof_table *table, const char *column) {
    return ecoprof_find_column(table, column, ECOPROF_NUMBER);
}

static int64_t fact(const ecoprof *profile, const char *name) {
    const int64_t *value = ecoprof_find_fact(profile, name);
    return value ? *value % MAX_NUMBER : 0;
}

static bool is_within(int64_t value, int64_t most) {
    return value >= 0 && value <= most;
}

static void match_names(zp_timeline *self, const ecoprof *profile, const zp_filters *filters,
                        const int64_t *texts) {
    bool *focused_functions = zp_match_functions(profile, filters->focus);
    bool *ignored_functions = zp_match_functions(profile, filters->ignore);
    bool *focused = zp_match_strings(profile, filters->focus);
    bool *ignored = zp_match_strings(profile, filters->ignore);
    bool *routes = zp_match_strings(profile, filters->route);
    bool *is_own = zp_own_functions(profile, filters);
    for (size_t i = 0; i < self->names.count; i++) {
        zp_timeline_name *name = &self->names.items[i];
        ecoprof_id function = name->function;
        name->is_focus = focused && (function ? focused_functions[function] : focused[texts[i]]);
        name->is_ignored = ignored && (function ? ignored_functions[function] : ignored[texts[i]]);
        name->is_route = routes && routes[texts[i]] && strcmp(name->category, "request") == 0;
        name->is_hidden = filters->mine && name->is_call && !is_own[function];
    }
    self->needs_focus = focused != NULL;
    self->needs_route = routes != NULL;
    bool *lists[] = {focused_functions, ignored_functions, focused, ignored, routes, is_own};
    for (size_t i = 0; i < ZP_COUNT_OF(lists); i++) free(lists[i]);
}

static bool read_names(zp_timeline *self, const ecoprof *profile, const zp_filters *filters) {
    const ecoprof_table *table = ecoprof_find_table(profile, "timeline_names");
    const int64_t *categories = ecoprof_find_column(table, "category", ECOPROF_STRING);
    const int64_t *texts = ecoprof_find_column(table, "name", ECOPROF_STRING);
    const int64_t *functions = ecoprof_find_column(table, "function", ECOPROF_FUNCTION);
    if (!categories || !texts || !functions) return false;
    zp_names shortened = {.profile = profile, .full = filters->full_names};
    for (size_t row = 0; row < table->row_count; row++)
        if (functions[row]) zp_names_add(&shortened, (ecoprof_id)functions[row]);
    zp_names_settle(&shortened);
    for (size_t row = 0; row < table->row_count; row++) {
        zp_timeline_name name = {.category = ecoprof_text(profile, (ecoprof_id)categories[row]),
                                 .function = (ecoprof_id)functions[row]};
        name.is_call = strcmp(name.category, "call") == 0;
        name.name = zp_format("%s", name.function ? zp_names_get(&shortened, name.function)
                                    : texts[row]  ? ecoprof_text(profile, (ecoprof_id)texts[row])
                                                  : ZP_UNKNOWN_NAME);
        ZP_PUSH(&self->names, name);
    }
    zp_names_free(&shortened);
    match_names(self, profile, filters, texts);
    return true;
}

static bool are_balanced(const zp_timeline *self, const zp_timeline_thread *thread) {
    ZP_ARRAY(int64_t) open = {0};
    bool is_sound = true;
    int64_t time_ns = 0;
    for (size_t row = thread->first_event;
         is_sound && row < thread->first_event + thread->event_count; row++) {
        int64_t name = self->events[row] >> ZP_EVENT_KIND_BITS;
        zp_event_kind kind = self->events[row] & ((1 << ZP_EVENT_KIND_BITS) - 1);
        int64_t delta_ns = self->deltas_ns ? self->deltas_ns[row] : 0;
        is_sound = is_within(name, (int64_t)self->names.count - 1) && kind < ZP_EVENT_KIND_COUNT &&
                   is_within(delta_ns, MAX_NUMBER - time_ns) &&
                   (zp_event_enters(kind) || (open.count && open.items[--open.count] == name));
        if (is_sound) time_ns += delta_ns;
        if (zp_event_enters(kind)) ZP_PUSH(&open, name);
    }
    free(open.items);
    return is_sound && !open.count;
}

static bool are_marks_sound(const zp_timeline *self, size_t count) {
    for (size_t row = 0; row < count; row++) {
        int64_t value = self->mark_values[row];
        if (!is_within(self->mark_kinds[row], ZP_MARK_KIND_COUNT - 1) ||
            (self->mark_times_ns && !is_within(self->mark_times_ns[row], MAX_NUMBER)) ||
            (self->mark_kinds[row] == ZP_MARK_HEAP &&
             (value > MAX_HEAP_CHANGE || value < -MAX_HEAP_CHANGE)))
            return false;
    }
    return true;
}

static bool read_threads(zp_timeline *self, const ecoprof *profile, const bool *wanted,
                         size_t event_total, size_t mark_total) {
    const ecoprof_table *table = ecoprof_find_table(profile, "timeline_threads");
    const int64_t *ids = ecoprof_find_column(table, "thread", ECOPROF_THREAD);
    const int64_t *order = numbers(table, "number"), *seqs = numbers(table, "first_seq");
    const int64_t *events = numbers(table, "events"), *marks = numbers(table, "marks");
    if (!ids || !order || !seqs || !events || !marks) return false;
    for (size_t row = 0, first_event = 0, first_mark = 0; row < table->row_count; row++) {
        if (!is_within(order[row], UINT32_MAX) || !is_within(seqs[row], MAX_NUMBER) ||
            !is_within(events[row], (int64_t)(event_total - first_event)) ||
            !is_within(marks[row], (int64_t)(mark_total - first_mark)))
            return false;
        zp_timeline_thread thread = {
            .number = order[row],
            .name = ecoprof_text(profile, profile->threads.items[ids[row]].name),
            .first_seq = seqs[row],
            .first_event = first_event,
            .event_count = (size_t)events[row],
            .first_mark = first_mark,
            .mark_count = (size_t)marks[row]};
        first_event += thread.event_count;
        first_mark += thread.mark_count;
        if (wanted && !wanted[ids[row]]) continue;
        if (!are_balanced(self, &thread)) return false;
        self->event_count += thread.event_count;
        ZP_PUSH(&self->threads, thread);
    }
    return true;
}

bool zp_timeline_open(zp_timeline *self, const ecoprof *profile, const zp_filters *filters,
                      ecoprof_error *error) {
    const ecoprof_table *events = ecoprof_find_table(profile, "timeline");
    const ecoprof_table *marks = ecoprof_find_table(profile, "timeline_marks");
    *self = (zp_timeline){.lacks_calls = fact(profile, "timeline_lacks_calls"),
                          .dropped = fact(profile, "timeline_dropped"),
                          .heap_bytes = fact(profile, "timeline_heap_bytes"),
                          .events = numbers(events, "event"),
                          .deltas_ns = numbers(events, "delta_ns"),
                          .mark_positions = numbers(marks, "position"),
                          .mark_kinds = numbers(marks, "kind"),
                          .mark_values = numbers(marks, "value"),
                          .mark_times_ns = numbers(marks, "time_ns")};
    if (!events)
        return ecoprof_fail(error, "no timeline was recorded; run the program again with --trace "
                                   "all (ZPROF_TRACE=all), or use `zprof timeline`");
    self->has_timestamps = self->deltas_ns != NULL;
    bool *wanted = zp_match_threads(profile, filters->thread);
    bool is_sound = self->events && self->mark_positions && self->mark_kinds && self->mark_values &&
                    self->dropped >= 0 && are_marks_sound(self, marks->row_count) &&
                    read_names(self, profile, filters) &&
                    read_threads(self, profile, wanted, events->row_count, marks->row_count);
    free(wanted);
    if (is_sound) return true;
    zp_timeline_close(self);
    return ecoprof_fail(error, "the profile's timeline is damaged; run the program again");
}

void zp_timeline_close(zp_timeline *self) {
    for (size_t i = 0; i < self->names.count; i++) free(self->names.items[i].name);
    free(self->names.items);
    free(self->threads.items);
}

zp_timeline_walk zp_timeline_walk_of(const zp_timeline *timeline, size_t thread) {
    return (zp_timeline_walk){.timeline = timeline, .thread = &timeline->threads.items[thread]};
}

static bool has_mark_due(const zp_timeline_walk *walk) {
    const zp_timeline_thread *thread = walk->thread;
    return walk->mark < thread->mark_count &&
           walk->timeline->mark_positions[thread->first_mark + walk->mark] <=
               (int64_t)walk->position;
}

static void read_mark(zp_timeline_walk *walk) {
    const zp_timeline *timeline = walk->timeline;
    size_t row = walk->thread->first_mark + walk->mark++;
    walk->step =
        (zp_timeline_step){.is_mark = true,
                           .mark = (zp_mark_kind)timeline->mark_kinds[row],
                           .value = timeline->mark_values[row],
                           .depth = walk->depth,
                           .time_ns = timeline->mark_times_ns ? timeline->mark_times_ns[row] : 0};
}

static void count_open(zp_timeline_walk *walk, const zp_timeline_name *name, size_t change) {
    walk->focus_count += change * name->is_focus;
    walk->route_count += change * name->is_route;
    walk->ignored_count += change * name->is_ignored;
}

/* Returns whether it is shown. */
static bool read_event(zp_timeline_walk *walk, int64_t status) {
    const zp_timeline *timeline = walk->timeline;
    size_t row = walk->thread->first_event + walk->position;
    if (timeline->deltas_ns) walk->event_ns += timeline->deltas_ns[row];
    zp_timeline_step *step = &walk->step;
    *step = (zp_timeline_step){.kind = timeline->events[row] & ((1 << ZP_EVENT_KIND_BITS) - 1),
                               .name = (size_t)(timeline->events[row] >> ZP_EVENT_KIND_BITS),
                               .value = status,
                               .seq = walk->thread->first_seq + (int64_t)walk->position++,
                               .time_ns = walk->event_ns};
    const zp_timeline_name *name = &timeline->names.items[step->name];
    bool enters = zp_event_enters(step->kind);
    if (enters) count_open(walk, name, 1);
    bool is_shown = !name->is_hidden && !walk->ignored_count &&
                    (walk->focus_count || !timeline->needs_focus) &&
                    (walk->route_count || !timeline->needs_route);
    if (!enters) count_open(walk, name, SIZE_MAX);
    if (is_shown) step->depth = enters ? walk->depth++ : --walk->depth;
    return is_shown;
}

bool zp_timeline_next(zp_timeline_walk *walk) {
    for (;;) {
        int64_t status = 0;
        while (has_mark_due(walk)) {
            read_mark(walk);
            if (walk->step.mark != ZP_MARK_STATUS) return true;
            status = walk->step.value;
        }
        if (walk->position == walk->thread->event_count) return false;
        if (read_event(walk, status)) return true;
    }
}

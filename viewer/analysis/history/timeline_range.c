#include "analysis/history/timeline_range.h"

#include <stdlib.h>

#include "analysis/trace/timeline.h"

#define KIND_MASK ((1 << ZP_EVENT_KIND_BITS) - 1)

/* The tables shrink in place. */
typedef struct {
    zp_timeline timeline;
    int64_t from_ns, to_ns;
    size_t event_count, mark_count; /* kept so far */
} cutter;

/* Returns, for each event of the thread, whether it or its partner shows it to touch the range. */
static bool *choose_events(const cutter *self, const zp_timeline_thread *thread) {
    bool *is_kept = zp_allocate(thread->event_count, sizeof *is_kept);
    ZP_ARRAY(size_t) entries = {0};
    int64_t time_ns = 0;
    for (size_t i = 0; i < thread->event_count; i++) {
        time_ns += self->timeline.deltas_ns[thread->first_event + i];
        if (zp_event_enters(self->timeline.events[thread->first_event + i] & KIND_MASK)) {
            is_kept[i] = time_ns < self->to_ns;
            ZP_PUSH(&entries, i);
        } else if (entries.count) {
            size_t entry = entries.items[--entries.count];
            is_kept[i] = is_kept[entry] = is_kept[entry] && time_ns >= self->from_ns;
        }
    }
    free(entries.items);
    return is_kept;
}

static void take_mark(cutter *self, size_t row, int64_t position) {
    zp_timeline *timeline = &self->timeline;
    int64_t time_ns = timeline->mark_times_ns[row];
    if (time_ns < self->from_ns && timeline->mark_kinds[row] == ZP_MARK_HEAP)
        timeline->heap_bytes += timeline->mark_values[row];
    if (time_ns < self->from_ns || time_ns >= self->to_ns) return;
    size_t kept = self->mark_count++;
    ((int64_t *)timeline->mark_positions)[kept] = position;
    ((int64_t *)timeline->mark_kinds)[kept] = timeline->mark_kinds[row];
    ((int64_t *)timeline->mark_values)[kept] = timeline->mark_values[row];
    ((int64_t *)timeline->mark_times_ns)[kept] = time_ns;
}

/* Returns how many events before the range it dropped. */
static int64_t cut_thread(cutter *self, const zp_timeline_thread *thread) {
    int64_t *events = (int64_t *)self->timeline.events;
    int64_t *deltas_ns = (int64_t *)self->timeline.deltas_ns;
    bool *is_kept = choose_events(self, thread);
    size_t first = self->event_count, mark = thread->first_mark;
    int64_t time_ns = 0, kept_ns = 0, earlier_count = 0;
    for (size_t i = 0; i <= thread->event_count; i++) {
        while (mark < thread->first_mark + thread->mark_count &&
               self->timeline.mark_positions[mark] <= (int64_t)i)
            take_mark(self, mark++, (int64_t)(self->event_count - first));
        if (i == thread->event_count) break;
        int64_t event = events[thread->first_event + i];
        int64_t shown_ns = time_ns += deltas_ns[thread->first_event + i];
        earlier_count += !is_kept[i] && time_ns < self->from_ns;
        if (!is_kept[i]) continue;
        if (time_ns < self->from_ns || time_ns > self->to_ns) {
            shown_ns = time_ns < self->from_ns ? self->from_ns : self->to_ns;
            event =
                (event & ~KIND_MASK) | (time_ns < self->from_ns ? ZP_EVENT_RESTORE : ZP_EVENT_CUT);
        }
        events[self->event_count] = event;
        deltas_ns[self->event_count++] = shown_ns - kept_ns;
        kept_ns = shown_ns;
    }
    free(is_kept);
    return earlier_count;
}

static int64_t *of_threads(const ecoprof *profile, const char *column) {
    return (int64_t *)ecoprof_find_column(ecoprof_find_table(profile, "timeline_threads"), column,
                                          ECOPROF_NUMBER);
}

bool zp_timeline_narrow(ecoprof *profile, int64_t from_ns, int64_t to_ns) {
    cutter self = {.from_ns = from_ns, .to_ns = to_ns};
    if (!zp_timeline_open(&self.timeline, profile, &(zp_filters){0}, &(ecoprof_error){0}))
        return false;
    bool has_times = self.timeline.has_timestamps && self.timeline.mark_times_ns;
    for (size_t i = 0; has_times && i < self.timeline.threads.count; i++) {
        size_t first_event = self.event_count, first_mark = self.mark_count;
        of_threads(profile, "first_seq")[i] += cut_thread(&self, &self.timeline.threads.items[i]);
        of_threads(profile, "events")[i] = (int64_t)(self.event_count - first_event);
        of_threads(profile, "marks")[i] = (int64_t)(self.mark_count - first_mark);
    }
    if (has_times) {
        ((ecoprof_table *)ecoprof_find_table(profile, "timeline"))->row_count = self.event_count;
        ((ecoprof_table *)ecoprof_find_table(profile, "timeline_marks"))->row_count =
            self.mark_count;
        ecoprof_set_fact(profile, "timeline_heap_bytes", self.timeline.heap_bytes);
    }
    zp_timeline_close(&self.timeline);
    return has_times;
}

/* The timeline's entries become balanced events; timeline_tables.h describes them.
 *
 * An exit that is not the innermost splits whatever is inside it: that exits first, and resumes
 * after. Calls whose entry was dropped are entered at the start, and all that is open at the end is
 * cut there. Of each thread only the last unbroken run of chunks is kept. */
#include <inttypes.h>

#include "timeline_tables.h"
#include "writer/convert/call_functions.h"
#include "writer/convert/timeline_chunks.h"

#define MAX_TIME_NS 1e18
#define MAX_COUNT (INT64_C(1) << 60)
#define MAX_RESTORED_CALLS (1u << 18)
/* What splitting and restoring may add, in all: so much for each entry, and a start. */
#define EXTRA_EVENTS_PER_ENTRY 8
#define EXTRA_EVENTS (1 << 20)

#define NUMBERS(title)                                                                             \
    { .name = (title), .kind = ECOPROF_NUMBER }
static const ecoprof_column name_columns[] = {{.name = "category", .kind = ECOPROF_STRING},
                                              {.name = "name", .kind = ECOPROF_STRING},
                                              {.name = "function", .kind = ECOPROF_FUNCTION}};
static const ecoprof_column thread_columns[] = {NUMBERS("number"),
                                                {.name = "thread", .kind = ECOPROF_THREAD},
                                                NUMBERS("first_seq"),
                                                NUMBERS("events"),
                                                NUMBERS("marks")};
static const ecoprof_column event_columns[] = {NUMBERS("event"), NUMBERS("delta_ns")};
static const ecoprof_column mark_columns[] = {NUMBERS("position"), NUMBERS("kind"),
                                              NUMBERS("value"), NUMBERS("time_ns")};

typedef ZP_ARRAY(uint32_t) name_list;

typedef struct {
    zp_conversion *conversion;
    const zp_timeline_record *record;
    bool has_timestamps;
    zp_call_functions functions;
    ecoprof_table *names, *threads, *events, *marks;
    zp_map name_rows;      /* a label -> 1 + its row */
    name_list open_counts; /* for each row */
    int64_t dropped, heap_bytes, spare_events;

    /* Of the thread in hand. */
    name_list open, open_calls, split;
    size_t first_event, empty_resumes;
    int64_t now_ns, last_event_ns;
} builder;

static uint32_t add_name(builder *self, uint32_t label) {
    ecoprof *profile = self->conversion->profile;
    uint32_t category = ZP_LABEL_CATEGORY(label), id = label >> ZP_LABEL_CATEGORY_BITS;
    ecoprof_id function = 0;
    ecoprof_string name = 0;
    if (category >= ZP_TRACE_CALL)
        function = profile->frames.items[zp_map_get(&self->functions.frames, id)].function;
    else if (id & ZP_SPAN_NAMED_BY_PATH)
        function = zp_function_of_span(self->conversion, id);
    else
        name = zp_string_of_name(self->conversion, id);
    /* A std::thread starts in the library's code, which stacks leave out. */
    if (category == ZP_SPAN_TASK && id & ZP_SPAN_NAMED_BY_PATH && !function)
        name = ecoprof_add_string(profile, "thread");
    const char *word = category < ZP_TRACE_CALL ? zp_span_category_word(category) : "call";
    ecoprof_add_row(self->names, (int64_t[]){ecoprof_add_string(profile, word), name, function});
    ZP_PUSH(&self->open_counts, 0);
    return (uint32_t)self->names->row_count;
}

static uint32_t name_of(builder *self, uint32_t label) {
    uint32_t row = zp_map_get(&self->name_rows, label);
    if (!row) *zp_map_at(&self->name_rows, label) = row = add_name(self, label);
    return row - 1;
}

static void add_event(builder *self, zp_event_kind kind, uint32_t name) {
    ecoprof_add_row(self->events, (int64_t[]){(int64_t)name << ZP_EVENT_KIND_BITS | kind,
                                              self->now_ns - self->last_event_ns});
    self->last_event_ns = self->now_ns;
}

/* What a split has left is resumed only once something happens inside it. */
static void resume_split(builder *self) {
    for (size_t at = self->open.count - self->empty_resumes; at < self->open.count; at++)
        add_event(self, ZP_EVENT_RESUME, self->open.items[at]);
    self->empty_resumes = 0;
}

static void push(builder *self, uint32_t name) {
    ZP_PUSH(&self->open, name);
    self->open_counts.items[name]++;
}

static void enter(builder *self, zp_event_kind kind, uint32_t name) {
    resume_split(self);
    push(self, name);
    add_event(self, kind, name);
}

static uint32_t pop(builder *self, zp_event_kind kind) {
    uint32_t name = self->open.items[--self->open.count];
    self->open_counts.items[name]--;
    if (self->empty_resumes)
        self->empty_resumes--;
    else
        add_event(self, kind, name);
    return name;
}

static void add_mark(builder *self, zp_mark_kind kind, int64_t value) {
    int64_t position = (int64_t)(self->events->row_count - self->first_event);
    ecoprof_add_row(self->marks, (int64_t[]){position, kind, value, self->now_ns});
}

static void leave(builder *self, uint32_t name, int64_t status) {
    if (!self->open_counts.items[name]) {
        self->dropped++; /* as its entry was */
        return;
    }
    /* A request that ends has been running since the split, and its status needs an exit. */
    if (status) resume_split(self);
    self->split.count = 0;
    while (self->open.items[self->open.count - 1] != name) {
        uint32_t inner = pop(self, ZP_EVENT_EXIT);
        if ((self->spare_events -= 2) > 0) ZP_PUSH(&self->split, inner);
    }
    if (status) add_mark(self, ZP_MARK_STATUS, status);
    pop(self, ZP_EVENT_EXIT);
    for (; self->split.count; self->empty_resumes++)
        push(self, self->split.items[--self->split.count]);
}

static void add_entry(builder *self, zp_event_kind kind, uint32_t label) {
    uint32_t name = name_of(self, label);
    if (ZP_LABEL_CATEGORY(label) == ZP_TRACE_CALL) ZP_PUSH(&self->open_calls, name);
    enter(self, kind, name);
}

static void add_exit(builder *self, uint32_t label, int64_t status) {
    name_list *calls = &self->open_calls;
    bool ends_call = ZP_LABEL_CATEGORY(label) == ZP_TRACE_CALL && calls->count;
    leave(self, ends_call ? calls->items[--calls->count] : name_of(self, label), status);
}

static void advance_to(builder *self, double time_ns) {
    if (self->has_timestamps && time_ns > (double)self->now_ns && time_ns < MAX_TIME_NS)
        self->now_ns = (int64_t)time_ns;
}

static void advance_to_ticks(builder *self, uint64_t ticks) {
    const zp_timeline_record *record = self->record;
    uint64_t start_ns = self->conversion->recording->header.start_monotonic_ns;
    if (self->has_timestamps)
        advance_to(self, (double)(int64_t)(record->origin_monotonic_ns - start_ns) +
                             (double)(int64_t)(ticks - record->origin_ticks) * record->ns_per_tick);
}

/* The chunk names the outermost of the calls that were open, and each exit names one more. */
static size_t restore_calls(builder *self, zp_entries entries) {
    const zp_chunk *first = *entries.next_chunk;
    size_t count = first->call_depth;
    if (!count || count > MAX_RESTORED_CALLS || (self->spare_events -= 2 * (int64_t)count) < 0)
        return 0;
    uint32_t *labels = zp_allocate(count, sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[i] = ZP_LABEL(ZP_TRACE_CALL, i < ZP_CHUNK_OUTER_CALLS ? first->outer_calls[i] : 0);
    for (size_t depth = count, least = count; least && zp_entries_next(&entries);) {
        if (entries.type > ZP_ENTRY_EXIT || ZP_LABEL_CATEGORY(entries.label) != ZP_TRACE_CALL)
            continue;
        if (entries.type != ZP_ENTRY_EXIT)
            depth++;
        else if (--depth < least)
            labels[least = depth] = entries.label;
    }
    for (size_t i = 0; i < count; i++) add_entry(self, ZP_EVENT_RESTORE, labels[i]);
    free(labels);
    return count;
}

static void add_entries(builder *self, zp_entries entries) {
    for (int64_t status = 0; zp_entries_next(&entries);) {
        self->spare_events += EXTRA_EVENTS_PER_ENTRY;
        if (self->empty_resumes && entries.type != ZP_ENTRY_EXIT && entries.type < ZP_ENTRY_HEAP)
            resume_split(self);
        advance_to_ticks(self, entries.ticks);
        if (entries.type == ZP_ENTRY_EXIT)
            add_exit(self, entries.label, status);
        else if (entries.type < ZP_ENTRY_EXIT)
            add_entry(self, entries.type == ZP_ENTRY_ENTER ? ZP_EVENT_ENTER : ZP_EVENT_RESUME,
                      entries.label);
        else if (entries.type == ZP_ENTRY_HEAP)
            add_mark(self, ZP_MARK_HEAP, entries.value);
        else if (entries.type != ZP_ENTRY_STATUS)
            add_mark(self, entries.type == ZP_ENTRY_FLOW_IN ? ZP_MARK_FLOW_IN : ZP_MARK_FLOW_OUT,
                     entries.value);
        status = entries.type == ZP_ENTRY_STATUS ? entries.value : 0;
    }
}

static void drop_entries(builder *self, zp_entries entries) {
    while (zp_entries_next(&entries)) {
        self->dropped += entries.type <= ZP_ENTRY_EXIT;
        if (entries.type == ZP_ENTRY_HEAP) self->heap_bytes += entries.value;
    }
}

static void add_thread(builder *self, const zp_chunk *const *first, const zp_chunk *const *end) {
    const zp_chunk *const *kept = end - 1;
    while (kept > first && kept[-1]->ordinal + 1 == kept[0]->ordinal) kept--;
    zp_entries entries = {.next_chunk = first, .end_chunk = kept, self->has_timestamps};
    drop_entries(self, entries);
    entries.next_chunk = kept;
    entries.end_chunk = end;

    size_t first_mark = self->marks->row_count;
    self->first_event = self->events->row_count;
    self->now_ns = self->last_event_ns = 0;
    self->open_calls.count = 0;
    advance_to_ticks(self, (*kept)->start_ticks);
    int64_t restored = (int64_t)restore_calls(self, entries);
    self->dropped -= restored;
    add_entries(self, entries);
    resume_split(self);
    const ecoprof *profile = self->conversion->profile;
    advance_to(self, (double)profile->run.wall_ns);
    while (self->open.count) pop(self, ZP_EVENT_CUT);

    int64_t number = (*kept)->thread, seq = (int64_t)((*kept)->first_seq % MAX_COUNT);
    int64_t thread = 1 + (number < ZP_THREADS_LISTED ? number : ZP_THREADS_LISTED);
    ecoprof_add_row(self->threads,
                    (int64_t[]){number, thread < (int64_t)profile->threads.count ? thread : 0,
                                seq > restored ? seq - restored : 0,
                                (int64_t)(self->events->row_count - self->first_event),
                                (int64_t)(self->marks->row_count - first_mark)});
}

static void add_threads(builder *self) {
    zp_chunks chunks = zp_chunks_read(self->conversion->recording, self->record);
    const zp_chunk *const *all = chunks.in_order.items;
    for (size_t first = 0, end = 0; first < chunks.in_order.count; first = end) {
        while (end < chunks.in_order.count && all[end]->thread == all[first]->thread) end++;
        add_thread(self, all + first, all + end);
    }
    zp_chunks_free(&chunks);
}

static void add_facts(const builder *self) {
    ecoprof *profile = self->conversion->profile;
    ecoprof_set_fact(profile, "timeline_dropped", self->dropped > 0 ? self->dropped : 0);
    ecoprof_set_fact(profile, "timeline_heap_bytes", self->heap_bytes);
    if (self->dropped > 0)
        ecoprof_add_warning(profile,
                            "the timeline dropped %" PRId64 " events and kept the newest; raise "
                            "--trace-limit (ZPROF_TRACE_LIMIT)",
                            self->dropped);
    /* "all" asks only for what there is. */
    uint32_t categories = self->record->categories;
    if (self->record->flags & ZP_TIMELINE_HAS_CALL_PROBES || !(categories & 1u << ZP_TRACE_CALL) ||
        (categories == ZP_TRACE_ALL && self->events->row_count))
        return;
    ecoprof_set_fact(profile, "timeline_lacks_calls", 1);
    ecoprof_add_warning(profile, ZP_LACKS_CALLS_WARNING);
}

static void build(zp_conversion *conversion, const zp_timeline_record *record) {
    ecoprof *profile = conversion->profile;
    builder self = {.conversion = conversion,
                    .record = record,
                    .has_timestamps = record->flags & ZP_TIMELINE_TIMESTAMPS,
                    .functions = zp_call_functions_read(conversion),
                    .dropped = (int64_t)(record->dropped_events % MAX_COUNT),
                    .heap_bytes = record->dropped_heap_bytes % MAX_COUNT,
                    .spare_events = EXTRA_EVENTS};
    self.names = ecoprof_add_table(profile, "timeline_names", name_columns, 3);
    self.threads = ecoprof_add_table(profile, "timeline_threads", thread_columns, 5);
    self.events = ecoprof_add_table(profile, "timeline", event_columns, 1 + self.has_timestamps);
    self.marks =
        ecoprof_add_table(profile, "timeline_marks", mark_columns, 3 + self.has_timestamps);
    add_threads(&self);
    add_facts(&self);
    zp_map_free(&self.functions.frames);
    zp_map_free(&self.name_rows);
    free(self.open_counts.items);
    free(self.open.items);
    free(self.open_calls.items);
    free(self.split.items);
}

void zp_convert_timeline(zp_conversion *self) {
    zp_records records =
        zp_recording_records(self->recording, ZP_LIST_TIMELINE, sizeof(zp_timeline_record));
    if (records.count) build(self, (const zp_timeline_record *)records.items[0]);
    free((void *)records.items);
}

/* The threads' call trees become the table "calls".
 *
 * An entry's ticks are its self time with zprof's cost in it, which moves to [zprof]. The agent has
 * kept its slow work out already, and has measured the least that an entry and exit add to the
 * callee and to the caller. Samples show whether there was more, as in the allocation hooks. */
#include "abi/calls.h"
#include "writer/convert/call_functions.h"
#include "writer/convert/history.h"

/* With these, no sum of a believable recording can overflow. */
#define MAX_CALL_TOTAL (UINT64_C(1) << 61)
#define MAX_NS_TOTAL 1e18
#define MAX_DEPTH (ECOPROF_MAX_STACK_DEPTH - 16)

typedef struct {
    uint32_t number, parent, depth;
    ecoprof_id thread, frame, stack;
    uint64_t calls;
    zp_offset offset;      /* of its counters */
    int64_t charged_ticks; /* without those of a call that is still running */
    double ticks, cost_ticks;
    double ns, cost_ns, sampled_cost_ns;
} node;

typedef struct {
    zp_conversion *conversion;
    zp_call_setup_record setup;
    zp_call_functions functions;
    ZP_ARRAY(node) nodes;
    zp_map by_number, by_address; /* to 1 + an index of nodes */
    uint64_t call_total;
} call_trees;

static void add_node(call_trees *trees, const zp_call_page_record *page, zp_offset page_offset,
                     const zp_call_entry *entry) {
    uint64_t place = (uint64_t)((const char *)entry - (const char *)page);
    node added = {
        .number = entry->number,
        .parent = entry->parent,
        .thread = (ecoprof_id)page->thread + 1,
        .frame = zp_map_get(&trees->functions.frames, entry->function),
        .calls = entry->counters.calls,
        .offset = page_offset + place,
        .charged_ticks = entry->counters.ticks,
        .ticks = (double)entry->counters.ticks,
    };
    zp_recording *recording = trees->conversion->recording;
    if (!added.frame || page->thread >= recording->thread_count || added.parent >= added.number ||
        added.calls > MAX_CALL_TOTAL - trees->call_total) {
        /* A live process may have added it since the functions were read. */
        recording->damage_count += !recording->is_locked;
        return;
    }
    trees->call_total += added.calls;
    ZP_PUSH(&trees->nodes, added);
    *zp_map_at(&trees->by_address, page->address + place) = trees->nodes.count;
}

/* A thread that was inside a function when the run ended has not yet charged it. */
static void stop_clock(call_trees *trees, const zp_call_clock *clock) {
    uint32_t running = zp_map_get(&trees->by_address, clock->running);
    if (!running || !(trees->setup.ns_per_tick > 0)) return;
    const zp_conversion *self = trees->conversion;
    uint64_t end_ns = self->recording->header.start_monotonic_ns + self->profile->run.wall_ns;
    double open_ticks =
        (double)(int64_t)(end_ns - trees->setup.origin_monotonic_ns) / trees->setup.ns_per_tick -
        (double)(int64_t)(clock->since_ticks - trees->setup.origin_ticks);
    if (open_ticks > 0) trees->nodes.items[running - 1].ticks += open_ticks;
}

static int compare_numbers(const void *left, const void *right) {
    const node *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* Leaves parents before their children. */
static void read_nodes(call_trees *trees) {
    zp_records pages = zp_recording_records(trees->conversion->recording, ZP_LIST_CALL_PAGES,
                                            sizeof(zp_call_page_record));
    for (size_t i = 0; i < pages.count; i++) {
        const zp_call_page_record *page = (const zp_call_page_record *)pages.items[i];
        zp_offset offset =
            zp_offset_of_record(trees->conversion->recording, ZP_LIST_CALL_PAGES, pages, i);
        for (size_t at = 0; at < ZP_CALL_PAGE_ENTRIES && page->entries[at].function; at++)
            add_node(trees, page, offset, &page->entries[at]);
    }
    for (size_t i = 0; i < pages.count && trees->nodes.count; i++)
        stop_clock(trees, &((const zp_call_page_record *)pages.items[i])->clock);
    free((void *)pages.items);
    if (trees->nodes.count)
        qsort(trees->nodes.items, trees->nodes.count, sizeof(node), compare_numbers);
}

static ecoprof_id stack_of_root(const call_trees *trees, uint32_t root) {
    /* Where main has no probe, nothing tells what ran inside it from what ran outside. */
    if (root == ZP_PATH_ROOT || (root == ZP_PATH_PROGRAM && !trees->functions.has_main)) return 0;
    return zp_stack_of_path(trees->conversion, root < ZP_PATH_FIRST_FRAME ? root : ZP_PATH_BROKEN);
}

/* Also 0 for NaN. */
static double within(double value, double most) {
    return value > 0 ? (value < most ? value : most) : 0;
}

static void link_nodes(call_trees *trees) {
    for (size_t i = 0; i < trees->nodes.count; i++) {
        node *child = &trees->nodes.items[i];
        uint32_t above = zp_map_get(&trees->by_number, child->parent);
        node *parent = above ? &trees->nodes.items[above - 1] : NULL;
        if (parent && parent->depth >= MAX_DEPTH) parent = NULL;
        child->depth = parent ? parent->depth + 1 : 1;
        ecoprof_id caller = parent ? parent->stack : stack_of_root(trees, child->parent);
        child->stack = ecoprof_add_stack(trees->conversion->profile, caller, child->frame);
        /* Light calls read no clock, so a path with little time cannot have had many others. */
        double timed_calls =
            within(child->ticks / trees->setup.callee_cost_ticks, (double)child->calls);
        child->cost_ticks += timed_calls * trees->setup.callee_cost_ticks;
        if (parent) parent->cost_ticks += timed_calls * trees->setup.caller_cost_ticks;
        *zp_map_at(&trees->by_number, child->number) = i + 1;
    }
}

static void weigh_nodes(call_trees *trees) {
    double ns_per_tick = trees->setup.ns_per_tick, room_ns = MAX_NS_TOTAL;
    for (size_t i = 0; i < trees->nodes.count; i++) {
        node *path = &trees->nodes.items[i];
        path->ns = within(path->ticks * ns_per_tick, room_ns);
        path->cost_ns = within(path->cost_ticks * ns_per_tick, path->ns);
        room_ns -= path->ns;
    }
}

typedef struct {
    double cost_ns, sampled_cost_ns; /* of all its paths */
    double owed_ns, left_ns;
} function_cost;

/* Samples are too few to compare with each path's measured cost, so that is done by function. The
 * excess goes to the paths where they fell. A sample may weigh more than a brief path took in all:
 * it then stands for the function's other paths too, and they share what is left of it. */
static void take_out_sampled_cost(call_trees *trees) {
    const zp_conversion *self = trees->conversion;
    node *first = trees->nodes.items, *end = first + trees->nodes.count;
    for (size_t i = 0; i < self->own_times.count; i++) {
        uint32_t found = zp_map_get(&trees->by_number, self->own_times.items[i].node);
        if (found) first[found - 1].sampled_cost_ns += self->own_times.items[i].ns;
    }
    function_cost *functions = zp_allocate(self->profile->frames.count, sizeof *functions);
    for (const node *path = first; path < end; path++) {
        functions[path->frame].cost_ns += path->cost_ns;
        functions[path->frame].sampled_cost_ns += path->sampled_cost_ns;
    }
    for (node *path = first; path < end; path++) {
        function_cost *function = &functions[path->frame];
        double excess_share = within(1 - function->cost_ns / function->sampled_cost_ns, 1);
        double excess_ns = path->sampled_cost_ns * excess_share;
        double taken_ns = within(excess_ns, path->ns - path->cost_ns);
        path->cost_ns += taken_ns;
        function->owed_ns += excess_ns - taken_ns;
        function->left_ns += path->ns - path->cost_ns;
    }
    for (node *path = first; path < end; path++) {
        const function_cost *function = &functions[path->frame];
        path->cost_ns +=
            (path->ns - path->cost_ns) * within(function->owed_ns / function->left_ns, 1);
    }
    free(functions);
}

enum { CALLS = 2, SELF_NS };

static void follow_time(const call_trees *trees, ecoprof_table *table, size_t row, double ns,
                        zp_counter ticks, double charged_share) {
    if (table->column_count > SELF_NS)
        zp_history_follow(trees->conversion, table, row, SELF_NS, (int64_t)(ns * charged_share),
                          ticks);
}

static void add_own_row(const call_trees *trees, ecoprof_table *table, ecoprof_id thread, double ns,
                        zp_counter ticks) {
    if (ns < 1) return;
    ecoprof_id stack = zp_stack_of_path(trees->conversion, ZP_PATH_ZPROF);
    size_t row = ecoprof_sum_row(table, (int64_t[]){stack, thread, 0, (int64_t)ns});
    follow_time(trees, table, row, ns, ticks, 1);
}

static void add_own_work(const call_trees *trees, ecoprof_table *table) {
    const zp_recording *recording = trees->conversion->recording;
    double room_ns = MAX_NS_TOTAL;
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        if (cell->kind != ZP_CELL_SAMPLE) continue;
        double ns = within((double)cell->sample.own_work_ticks * trees->setup.ns_per_tick, room_ns);
        room_ns -= ns;
        add_own_row(trees, table, zp_thread_of(cell), ns,
                    zp_counter_in_cell(trees->conversion, cell, &cell->sample.own_work_ticks));
    }
}

static void add_rows(const call_trees *trees) {
    static const ecoprof_column columns[] = {{.name = "stack", .kind = ECOPROF_STACK},
                                             {.name = "thread", .kind = ECOPROF_THREAD},
                                             {.name = "calls", .kind = ECOPROF_AMOUNT},
                                             {.name = "self_ns", .kind = ECOPROF_AMOUNT}};
    bool is_timed = trees->setup.ns_per_tick > 0;
    ecoprof_table *table = ecoprof_add_table(trees->conversion->profile, "calls", columns,
                                             ZP_COUNT_OF(columns) - !is_timed);
    for (size_t i = 0; i < trees->nodes.count; i++) {
        const node *path = &trees->nodes.items[i];
        size_t row =
            ecoprof_sum_row(table, (int64_t[]){path->stack, path->thread, (int64_t)path->calls,
                                               (int64_t)(path->ns - path->cost_ns)});
        zp_history_follow(trees->conversion, table, row, CALLS, (int64_t)path->calls,
                          zp_counter_at(path->offset, path->calls));
        zp_counter ticks =
            zp_counter_at(path->offset + ZP_CALL_COUNTERS_TICKS, (uint64_t)path->charged_ticks);
        follow_time(trees, table, row, path->ns - path->cost_ns, ticks,
                    within((double)path->charged_ticks / path->ticks, 1));
        add_own_row(trees, table, path->thread, path->cost_ns, ticks);
    }
    add_own_work(trees, table);
}

void zp_convert_calls(zp_conversion *self) {
    zp_records setups =
        zp_recording_records(self->recording, ZP_LIST_CALL_SETUP, sizeof(zp_call_setup_record));
    if (!setups.count) return;
    call_trees trees = {.conversion = self,
                        .setup = *(const zp_call_setup_record *)setups.items[0],
                        .functions = zp_call_functions_read(self)};
    free((void *)setups.items);
    read_nodes(&trees);
    link_nodes(&trees);
    weigh_nodes(&trees);
    if (trees.nodes.count) take_out_sampled_cost(&trees);
    add_rows(&trees);
    free(trees.nodes.items);
    zp_map_free(&trees.by_number);
    zp_map_free(&trees.by_address);
    zp_map_free(&trees.functions.frames);
}

/* Applies the filters to a profile's stacks. A caller's id is lower than its callee's, so one pass
 * in order of id is enough for every filter. */
#include "analysis/costs/selection.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/costs/ownership.h"
#include "analysis/costs/wrappers.h"
#include "containers/array.h"

/* Beside the ZP_STACK_ marks. */
#define LIBRARY_FRAME 0x80
#define GAP_FRAME 0x40 /* it stands for callers that are not known */

#define ANY_WRAPPER (ZP_STACK_IN_WRAPPER | ZP_STACK_UNDER_WRAPPER)

static bool is_zprof(const ecoprof *profile, ecoprof_id function) {
    return strcmp(ecoprof_text(profile, profile->functions.items[function].name), "[zprof]") == 0;
}

static bool is_gap(const ecoprof *profile, ecoprof_id function) {
    const char *name = ecoprof_text(profile, profile->functions.items[function].name);
    return strcmp(name, "[broken stack]") == 0 || strcmp(name, "[frames omitted]") == 0 ||
           strcmp(name, "[unknown code]") == 0;
}

/* For each frame, the marks that it sets. Millions of stacks then read a byte each. For free(). */
static uint8_t *mark_frames(const zp_selection *selection, const bool *focused,
                            const bool *ignored) {
    const ecoprof *profile = selection->profile;
    zp_wrapping *wrappings = zp_find_wrappers(profile, &selection->filters);
    uint8_t *marks = zp_allocate(profile->frames.count, sizeof *marks);
    for (ecoprof_id frame = 0; frame < profile->frames.count; frame++) {
        ecoprof_id function = profile->frames.items[frame].function;
        uint32_t flags = profile->functions.items[function].flags;
        if (selection->is_own[function]
                ? zp_frame_is_compiler_made(profile, &profile->frames.items[frame])
                : !(flags & ECOPROF_FUNCTION_SYNTHETIC))
            marks[frame] |= LIBRARY_FRAME;
        if (wrappings[frame] == ZP_WRAPPER_NOTICED) marks[frame] |= ZP_STACK_IN_WRAPPER;
        if (wrappings[frame] == ZP_WRAPPER_NAMED) marks[frame] |= ZP_STACK_UNDER_WRAPPER;
        if (focused && focused[function]) marks[frame] |= ZP_STACK_FOCUSED;
        if (ignored && ignored[function]) marks[frame] |= ZP_STACK_IGNORED;
        if (flags & ECOPROF_FUNCTION_ALLOCATOR) marks[frame] |= ZP_STACK_IN_ALLOCATOR;
        if ((flags & ECOPROF_FUNCTION_SYNTHETIC) && is_zprof(profile, function))
            marks[frame] |= ZP_STACK_OVERHEAD;
        if ((flags & ECOPROF_FUNCTION_SYNTHETIC) && is_gap(profile, function))
            marks[frame] |= GAP_FRAME;
    }
    free(wrappings);
    return marks;
}

/* `stack` has called an allocator. A first frame stays, wrapper or not. */
static ecoprof_id above_wrappers(const zp_selection *selection, ecoprof_id stack) {
    const ecoprof_stack *stacks = selection->profile->stacks.items;
    while ((selection->marks[stack] & ANY_WRAPPER) && stacks[stack].parent)
        stack = stacks[stack].parent;
    return stack;
}

ecoprof_id zp_allocating_function(const zp_selection *selection, ecoprof_id stack) {
    const ecoprof *profile = selection->profile;
    const ecoprof_stack *stacks = profile->stacks.items;
    while (selection->marks[stack] & ZP_STACK_IN_ALLOCATOR) stack = stacks[stack].parent;
    stack = above_wrappers(selection, stack);
    while (stack && (selection->frame_marks[stacks[stack].frame] & LIBRARY_FRAME))
        stack = stacks[stack].parent;
    ecoprof_id function = zp_stack_frame(profile, stack)->function;
    return selection->is_own[function] ? function : 0;
}

static void select_stacks(zp_selection *selection, const bool *focused, const bool *ignored) {
    const ecoprof *profile = selection->profile;
    const zp_filters filters = selection->filters;
    const uint8_t *of_frame = selection->frame_marks = mark_frames(selection, focused, ignored);
    selection->marks[0] = focused ? 0 : ZP_STACK_FOCUSED;
    for (ecoprof_id id = 1; id < profile->stacks.count; id++) {
        ecoprof_stack stack = profile->stacks.items[id];
        bool is_library = of_frame[stack.frame] & LIBRARY_FRAME;
        unsigned callers = selection->marks[stack.parent],
                 marks = callers & ~(ZP_STACK_IN_WRAPPER | GAP_FRAME);
        if (!is_library) marks &= ~ZP_STACK_IN_ALLOCATOR;
        marks |= of_frame[stack.frame] & ~LIBRARY_FRAME;
        selection->marks[id] = marks;

        bool is_hidden = marks & ZP_STACK_IN_ALLOCATOR
                             ? !filters.all_frames
                             : is_library && filters.mine && !(callers & GAP_FRAME);
        ecoprof_id caller = stack.parent;
        /* A library's function with an allocator's name, such as je_malloc, may call no other. */
        bool allocates = marks & (ZP_STACK_IN_ALLOCATOR | ZP_STACK_IN_WRAPPER);
        /* A mere wrapper's other calls, such as to ask a block's size, are part of allocating. */
        if (filters.past_wrappers && (callers & (allocates ? ANY_WRAPPER : ZP_STACK_IN_WRAPPER)))
            caller = above_wrappers(selection, caller);
        selection->shown[id] = is_hidden && caller ? selection->shown[caller] : id;
    }
}

zp_selection zp_select(const ecoprof *profile, zp_filters filters) {
    bool *is_own = zp_own_functions(profile, &filters);
    filters.mine = filters.mine && memchr(is_own, true, profile->functions.count);
    zp_selection selection = {
        .profile = profile,
        .filters = filters,
        .is_own = is_own,
        .alike_frames = zp_allocate(ZP_TREE_DETAILS, sizeof *selection.alike_frames),
        .shown = zp_allocate(profile->stacks.count, sizeof *selection.shown),
        .marks = zp_allocate(profile->stacks.count, sizeof *selection.marks),
        .threads = zp_match_threads(profile, filters.thread),
        .routes = zp_match_strings(profile, filters.route),
        .dropped = ZP_STACK_IGNORED,
    };
    bool *focused = zp_match_functions(profile, filters.focus);
    bool *ignored = zp_match_functions(profile, filters.ignore);
    select_stacks(&selection, focused, ignored);
    free(focused);
    free(ignored);
    return selection;
}

void zp_selection_free(zp_selection *selection) {
    free(selection->shown);
    for (size_t i = 0; selection->alike_frames && i < ZP_TREE_DETAILS; i++)
        free(selection->alike_frames[i]);
    free((void *)selection->alike_frames);
    free(selection->is_own);
    free(selection->frame_marks);
    free(selection->marks);
    free(selection->threads);
    free(selection->routes);
}

bool zp_selection_shows_elapsed(const zp_selection *selection) {
    return zp_time_is_elapsed(selection->profile) && !selection->routes;
}

zp_metric_rows zp_selection_rows(const zp_selection *selection, zp_metric metric) {
    bool is_time = metric == ZP_METRIC_TIME || metric == ZP_METRIC_SELF;
    if (is_time && !zp_selection_shows_elapsed(selection)) metric = ZP_METRIC_CPU;
    return zp_metric_rows_in(selection->profile, metric);
}

int64_t zp_total_marked(const zp_selection *selection, zp_metric metric, unsigned marks) {
    zp_metric_rows rows = zp_selection_rows(selection, metric);
    int64_t total = 0;
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(selection, &rows, row) &&
            (selection->marks[rows.stacks[row]] & marks) == marks)
            total += rows.amounts[row];
    return total;
}

int64_t zp_total(const zp_selection *selection, zp_metric metric) {
    return zp_total_marked(selection, metric, 0);
}

int64_t zp_peak_bytes(const zp_selection *selection) {
    const int64_t *whole = ecoprof_find_fact(selection->profile, "peak_bytes");
    if (whole && !zp_filters_narrow(&selection->filters)) return *whole;
    return zp_total(selection, ZP_METRIC_PEAK_BYTES);
}

int64_t zp_overhead_ns(const zp_selection *selection) {
    zp_selection with_overhead = *selection;
    with_overhead.dropped &= ~ZP_STACK_OVERHEAD;
    return zp_total_marked(&with_overhead, ZP_METRIC_CPU, ZP_STACK_OVERHEAD);
}

zp_groups zp_group_by_frame(const zp_selection *selection, const uint32_t *group_of_frame,
                            size_t group_count) {
    const ecoprof *profile = selection->profile;
    zp_groups groups = {zp_allocate(profile->stacks.count, sizeof(uint32_t)), group_count};
    for (ecoprof_id stack = 0; stack < profile->stacks.count; stack++)
        groups.of_stack[stack] =
            group_of_frame[profile->stacks.items[selection->shown[stack]].frame];
    return groups;
}

zp_groups zp_group_by_function(const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    uint32_t *functions = zp_allocate(profile->frames.count, sizeof *functions);
    for (ecoprof_id frame = 0; frame < profile->frames.count; frame++)
        functions[frame] = profile->frames.items[frame].function;
    zp_groups groups = zp_group_by_frame(selection, functions, profile->functions.count);
    free(functions);
    return groups;
}

int64_t *zp_sum_by(const zp_selection *selection, zp_metric metric, const zp_groups *groups) {
    zp_metric_rows rows = zp_selection_rows(selection, metric);
    if (!rows.amounts) return NULL;
    int64_t *sums = zp_allocate(groups->count, sizeof *sums);
    /* A caller takes on the costs of a hidden function, but was not called in its place. */
    bool needs_own_frame = metric == ZP_METRIC_CALLS;
    for (size_t row = 0; row < rows.row_count; row++)
        if (rows.amounts[row] && zp_selection_keeps(selection, &rows, row) &&
            (!needs_own_frame || selection->shown[rows.stacks[row]] == rows.stacks[row]))
            sums[groups->of_stack[rows.stacks[row]]] += rows.amounts[row];
    return sums;
}

int64_t *zp_sum_by_key(const zp_selection *selection, zp_metric metric, const char *column,
                       ecoprof_kind kind, size_t id_count) {
    zp_metric_rows rows = zp_selection_rows(selection, metric);
    const int64_t *keys = ecoprof_find_column(rows.table, column, kind);
    if (!keys) return NULL;
    int64_t *sums = zp_allocate(id_count, sizeof *sums);
    for (size_t row = 0; row < rows.row_count; row++)
        if (zp_selection_keeps(selection, &rows, row)) sums[keys[row]] += rows.amounts[row];
    return sums;
}

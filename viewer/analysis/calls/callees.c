/* Sums the hidden functions of a few rows in one pass over the metric. */
#include "analysis/calls/callees.h"

#include "analysis/costs/ownership.h"
#include "analysis/source/names.h"
#include "containers/map.h"
#include "containers/strings.h"

typedef struct {
    zp_map numbers; /* a row and a function -> 1 + an index of sums */
    ZP_ARRAY(int64_t) sums;
} tally;

static int64_t add(tally *self, uint32_t row, ecoprof_id function, int64_t amount) {
    uint32_t *number = zp_map_at(&self->numbers, zp_key_pair(row, function));
    if (!*number) {
        ZP_PUSH(&self->sums, 0);
        *number = self->sums.count;
    }
    return self->sums.items[*number - 1] += amount;
}

static void free_tally(tally *self) {
    zp_map_free(&self->numbers);
    free(self->sums.items);
}

/* The user's own wrappers say less than the allocator that they call. An offset in the row's own
 * binary says nothing, and gives 0. */
static ecoprof_id first_hidden(const zp_selection *selection, ecoprof_id stack) {
    const ecoprof_stack *stacks = selection->profile->stacks.items;
    ecoprof_id shown = selection->shown[stack];
    ecoprof_id first = stack;
    for (; stack > shown; stack = stacks[stack].parent) {
        bool is_own = selection->is_own[zp_stack_frame(selection->profile, stack)->function];
        if (!is_own || !(selection->frame_marks[stacks[stack].frame] & ZP_STACK_IN_WRAPPER))
            first = stack;
    }
    const ecoprof *profile = selection->profile;
    ecoprof_id callee = zp_stack_frame(profile, first)->function;
    bool is_beside = profile->functions.items[callee].module ==
                     profile->functions.items[zp_stack_frame(profile, shown)->function].module;
    return is_beside && zp_function_is_nameless(profile, callee) ? 0 : callee;
}

static bool is_named_leaf(const ecoprof *profile, ecoprof_id function) {
    return !profile->functions.items[function].file && !zp_function_is_nameless(profile, function);
}

zp_main_callee *zp_main_callees(const zp_selection *selection, zp_metric metric,
                                const zp_groups *groups, const int64_t *sums, zp_ranking rows) {
    zp_main_callee *callees = zp_allocate(rows.count, sizeof *callees);
    uint32_t *ranks = zp_allocate(groups->count, sizeof *ranks); /* from 1 */
    for (size_t i = 0; i < rows.count; i++) ranks[rows.ids[i]] = i + 1;
    tally called = {0}, innermost = {0};
    zp_metric_rows costs = zp_selection_rows(selection, metric);
    for (size_t row = 0; sums && row < costs.row_count; row++) {
        ecoprof_id stack = costs.stacks[row];
        uint32_t group = groups->of_stack[stack], rank = ranks[group];
        if (!rank || selection->shown[stack] == stack ||
            !zp_selection_keeps(selection, &costs, row))
            continue;
        ecoprof_id first = first_hidden(selection, stack);
        ecoprof_id last = zp_stack_frame(selection->profile, stack)->function;
        if (add(&called, rank, first, costs.amounts[row]) > sums[group] / 2)
            callees[rank - 1].called = first;
        if (add(&innermost, rank, last, costs.amounts[row]) > sums[group] / 2 &&
            is_named_leaf(selection->profile, last))
            callees[rank - 1].innermost = last;
    }
    free_tally(&called);
    free_tally(&innermost);
    free(ranks);
    return callees;
}

static void remove_all(char *text, const char *part) {
    size_t length = strlen(part);
    for (char *found; (found = strstr(text, part));)
        memmove(found, found + length, strlen(found + length) + 1);
}

char *zp_callee_name(const zp_selection *selection, ecoprof_id function) {
    const char *whole =
        zp_function_name(selection->profile, function, selection->filters.full_names);
    if (selection->filters.full_names) return zp_format("%s", whole);
    char *name = zp_name_shorten(whole + (zp_starts_with(whole, "std::") ? strlen("std::") : 0), 0);
    remove_all(name, "<…>");
    if (zp_starts_with(name, "__cxx11::")) remove_all(name, "__cxx11::");
    if (zp_starts_with(name, "__1::")) remove_all(name, "__1::");
    return name;
}

char *zp_main_callee_name(const zp_selection *selection, zp_main_callee callee, const char *code) {
    const ecoprof *profile = selection->profile;
    ecoprof_id function = callee.innermost ? callee.innermost : callee.called;
    if (!function) return NULL;
    /* libc's write goes on in __libc_write, which says no more. */
    if (callee.called && zp_ends_with(zp_function_name(profile, function, false),
                                      zp_function_name(profile, callee.called, false)))
        function = callee.called;
    char *name = zp_callee_name(selection, function);
    const char *member = strrchr(name, ':');
    char *call = zp_format("%s(", member ? member + 1 : name);
    bool is_known = code && strstr(code, call);
    free(call);
    if (!is_known) return name;
    free(name);
    return NULL;
}

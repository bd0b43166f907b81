/* Matches leak suppressions against a snapshot's leaked blocks, and marks those that match. */
#include "analysis/heap/suppressions.h"

#include <stdlib.h>
#include <string.h>

#include "heap/graph.h"

#define MOST_NAMED 5

/* Each piece between stars takes its first place, but the last must end an anchored pattern. */
static bool matches(const char *pattern, const char *text) {
    if (!text[0]) return false;
    bool is_at_start = pattern[0] == '^';
    pattern += is_at_start;
    for (;; is_at_start = false) {
        size_t length = strcspn(pattern, "*"), text_length = strlen(text);
        if (!pattern[length] && length > 0 && pattern[length - 1] == '$') {
            length--;
            return (is_at_start ? text_length == length : text_length >= length) &&
                   memcmp(text + text_length - length, pattern, length) == 0;
        }
        const char *found = memmem(text, text_length, pattern, length);
        if (!found || (is_at_start && found != text)) return false;
        if (!pattern[length]) return true;
        text = found + length;
        pattern += length + 1;
    }
}

static bool matches_origin(const ecoprof *profile, const zp_heap_origin *origin,
                           const char *pattern) {
    if (matches(pattern, ecoprof_text(profile, origin->type))) return true;
    for (ecoprof_id stack = origin->stack; stack; stack = profile->stacks.items[stack].parent) {
        const ecoprof_frame *frame = &profile->frames.items[profile->stacks.items[stack].frame];
        const ecoprof_function *function = &profile->functions.items[frame->function];
        const ecoprof_string names[] = {function->name, function->full_name, frame->file,
                                        profile->modules.items[function->module].path};
        for (size_t i = 0; i < ZP_COUNT_OF(names); i++)
            if (matches(pattern, ecoprof_text(profile, names[i]))) return true;
    }
    return false;
}

static void suppress_from(zp_graph *graph, ecoprof_node_id start) {
    ZP_ARRAY(ecoprof_node_id) pending = {0};
    graph->nodes.items[start].state = ECOPROF_SUPPRESSED;
    ZP_PUSH(&pending, start);
    while (pending.count > 0) {
        ecoprof_node_id id = pending.items[--pending.count];
        ZP_FOR_EDGES(edge, graph, id) {
            zp_heap_node *held = &graph->nodes.items[edge->to];
            if (!zp_is_leak(held) || held->state == ECOPROF_SUPPRESSED) continue;
            held->state = ECOPROF_SUPPRESSED;
            ZP_PUSH(&pending, edge->to);
        }
    }
    free(pending.items);
}

static void apply_to_graph(const zp_suppressions *patterns, const ecoprof *profile, zp_graph *graph,
                           bool *is_used) {
    enum { UNTRIED, SPARED, MATCHED };
    uint8_t *verdicts = zp_allocate(graph->origins.count, sizeof *verdicts);
    for (size_t id = 0; id < graph->nodes.count; id++) {
        const zp_heap_node *node = &graph->nodes.items[id];
        if (!zp_is_leak(node)) continue;
        uint8_t *verdict = &verdicts[node->origin];
        if (*verdict == UNTRIED) {
            *verdict = SPARED;
            for (size_t i = 0; i < patterns->count; i++) {
                if (!matches_origin(profile, zp_origin_of(graph, id), patterns->items[i])) continue;
                is_used[i] = true;
                *verdict = MATCHED;
            }
        }
        if (*verdict == MATCHED && node->state != ECOPROF_SUPPRESSED) suppress_from(graph, id);
    }
    free(verdicts);
}

void zp_suppressions_apply(const zp_suppressions *patterns, ecoprof *profile) {
    if (patterns->count == 0 || zp_snapshot_count(profile) == 0) return;
    bool *is_used = zp_allocate(patterns->count, sizeof *is_used);
    for (size_t i = 0; i < zp_snapshot_count(profile); i++)
        apply_to_graph(patterns, profile, zp_snapshot_at(profile, i)->graph, is_used);
    size_t unused_count = 0;
    for (size_t i = 0; i < patterns->count; i++)
        if (!is_used[i] && unused_count++ < MOST_NAMED)
            ecoprof_add_warning(profile, "the suppression '%s' matched no leak",
                                patterns->items[i]);
    if (unused_count > MOST_NAMED)
        ecoprof_add_warning(profile, "%zu more suppressions matched no leak",
                            unused_count - MOST_NAMED);
    free(is_used);
}

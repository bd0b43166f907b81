/* Finds the functions that a typed name means. Each function gets a grade for how well its name
 * matches, and those with the best grade are chosen. */
#include "analysis/calls/subjects.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/calls/edges.h"
#include "analysis/source/names.h"

typedef enum { NO_MATCH, ANY_PART, LAST_SCOPES, WHOLE } grade;

/* For free(). */
static char *without_arguments(const char *name) {
    char *bare = zp_name_shorten(name, 0);
    const size_t length = strlen("<…>");
    for (char *at = bare; (at = strstr(at, "<…>"));)
        memmove(at, at + length, strlen(at + length) + 1);
    return bare;
}

static grade grade_of(const ecoprof *profile, ecoprof_id id, const char *typed,
                      const char *bare_typed) {
    const char *name = zp_function_name(profile, id, false);
    if (strcmp(name, typed) == 0 || strcmp(zp_function_name(profile, id, true), typed) == 0)
        return WHOLE;
    char *bare = without_arguments(name);
    size_t length = strlen(bare), wanted = strlen(bare_typed);
    grade found = strstr(bare, bare_typed) ? ANY_PART : NO_MATCH;
    if (found && strcmp(bare + length - wanted, bare_typed) == 0 &&
        (length == wanted || bare[length - wanted - 1] == ':'))
        found = LAST_SCOPES;
    free(bare);
    return found;
}

ecoprof_id *zp_subjects_named(const ecoprof *profile, const char *name) {
    ecoprof_id *subjects = zp_allocate(profile->functions.count, sizeof *subjects);
    char *bare = without_arguments(name);
    grade best = ANY_PART;
    for (ecoprof_id id = 1; id < profile->functions.count; id++) {
        subjects[id] = grade_of(profile, id, name, bare);
        if (subjects[id] > best) best = subjects[id];
    }
    zp_map firsts = {0};
    for (ecoprof_id id = 1; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        subjects[id] = subjects[id] == best ? id : 0;
        if (!subjects[id] || !function->file || !function->line) continue;
        /* A macro may define several functions on one line. */
        char *own = without_arguments(zp_function_name(profile, id, false));
        uint64_t key = zp_hash_text(own) ^ zp_key_pair(function->file, function->line);
        uint32_t *first = zp_map_at(&firsts, key);
        subjects[id] = *first = *first ? *first : id;
        free(own);
    }
    zp_map_free(&firsts);
    free(bare);
    return subjects;
}

bool zp_subject_require(const ecoprof *profile, const char *name, ecoprof_error *error) {
    ecoprof_id *subjects = zp_subjects_named(profile, name);
    bool is_found = false;
    for (size_t id = 1; id < profile->functions.count; id++) is_found |= subjects[id] != 0;
    free(subjects);
    return is_found || ecoprof_fail(error,
                                    "no function in this profile is called '%s', or it had no "
                                    "cost; --text lists those that had",
                                    name);
}

zp_ranking zp_subjects_rank(const zp_selection *selection, const zp_tree *tree,
                            const ecoprof_id *subjects, zp_metric metric) {
    size_t count = selection->profile->functions.count;
    uint32_t *of_node = zp_allocate(tree->nodes.count, sizeof *of_node);
    bool *is_shown = zp_allocate(count, sizeof *is_shown);
    for (size_t node = 1; node < tree->nodes.count; node++) {
        of_node[node] = subjects[zp_node_frame(tree, node)->function];
        is_shown[of_node[node]] = true;
    }
    bool *outermost = zp_outermost_nodes(tree, of_node, count);
    int64_t *scores = zp_sum_outermost(selection, tree, metric, of_node, count, outermost);
    if (!scores) scores = zp_allocate(count, sizeof *scores);
    for (size_t id = 0; id < count; id++) scores[id] = id && is_shown[id] ? scores[id] + 1 : 0;
    zp_ranking ranking = zp_rank(scores, count, ZP_ALL_ROWS);
    free(scores);
    free(outermost);
    free(is_shown);
    free(of_node);
    return ranking;
}

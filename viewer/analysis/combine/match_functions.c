/* Pairs the functions of two builds in several rounds. Each round takes the functions that are
 * still unpaired, and compares fewer of their properties. So overloads, and static functions of the
 * same name, find their own counterparts first, and a function is still followed when its
 * parameters change or it moves to another file. */
#include "analysis/combine/match_functions.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"
#include "containers/array.h"
#include "containers/map.h"
#include "containers/strings.h"

typedef enum { ANY_FILE, SAME_FILE_NAME, SAME_PATH } file_rule;

typedef struct {
    bool with_parameters;
    file_rule file;
    bool in_order; /* pairs namesakes as they stand in the source, and not only a sole one */
} pairing_rule;

static const pairing_rule rounds[] = {
    {true, SAME_PATH, true}, {true, SAME_FILE_NAME, true}, {false, SAME_FILE_NAME, false},
    {true, ANY_FILE, false}, {false, ANY_FILE, false},
};

typedef struct {
    uint64_t key;
    bool is_after;
    ecoprof_id id;
    uint32_t line;
    const char *name;
} candidate;

typedef ZP_ARRAY(candidate) candidates;

typedef struct {
    const ecoprof *profile;
    ecoprof_id *counterparts;
} side;

static uint64_t hash_onto(uint64_t hash, const char *text, size_t length) {
    uint64_t both[] = {hash, zp_hash_bytes(text, length)};
    return zp_hash_bytes(both, sizeof both);
}

/* Leaves out the place in "(lambda at a.cpp:3:9)", and the program in "app+0x1f0". */
static uint64_t hash_name(const ecoprof *profile, const char *name) {
    const char *program = ecoprof_text(profile, profile->run.program);
    size_t length = strlen(program);
    if (strncmp(name, program, length) == 0 && name[length] == '+') name += length;
    uint64_t hash = 0;
    for (const char *place; (place = strstr(name, " at ")); name = strchrnul(place, ')'))
        hash = hash_onto(hash, name, place - name);
    return hash_onto(hash, name, strlen(name));
}

static void add_candidates(candidates *list, side from, bool is_after, pairing_rule rule) {
    const ecoprof *profile = from.profile;
    for (ecoprof_id id = 1; id < profile->functions.count; id++) {
        if (from.counterparts[id]) continue;
        const ecoprof_function *function = &profile->functions.items[id];
        const char *name = zp_function_name(profile, id, rule.with_parameters);
        const char *file = rule.file == ANY_FILE ? "" : ecoprof_text(profile, function->file);
        if (rule.file == SAME_FILE_NAME) file = zp_base_name(file);
        uint64_t key = hash_onto(hash_name(profile, name), file, strlen(file));
        ZP_PUSH(list, (candidate){key, is_after, id, function->line, name});
    }
}

static int by_key_and_place(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    if (a->is_after != b->is_after) return a->is_after - b->is_after;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    int order = strverscmp(a->name, b->name);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static bool has_rvalue_parameter(const ecoprof *profile, ecoprof_id id) {
    const char *parameters = strrchr(zp_function_name(profile, id, true), '(');
    return parameters && strstr(parameters, "&&");
}

/* Whether it is a constructor or an assignment from an object of its own class. */
static bool copies_or_moves(const ecoprof *profile, ecoprof_id id) {
    const char *symbol = ecoprof_text(profile, profile->functions.items[id].linkage_name);
    static const char *const marks[] = {"C1ERKS", "C2ERKS", "aSERKS", "C1EOS", "C2EOS", "aSEOS"};
    for (size_t i = 0; i < ZP_COUNT_OF(marks); i++)
        if (strstr(symbol, marks[i])) return true;
    return false;
}

/* A profile has only the functions that ran. So of two namesakes with other parameters, one may
 * have been edited into the other, or a caller may have changed over from one overload to another.
 */
static bool are_overloads(side before, ecoprof_id was, side after, ecoprof_id is) {
    const ecoprof_function *old = &before.profile->functions.items[was];
    const ecoprof_function *new = &after.profile->functions.items[is];
    if (!old->full_name || !new->full_name) return false;
    return !(old->flags & new->flags &ECOPROF_FUNCTION_USER) ||
           copies_or_moves(before.profile, was) || copies_or_moves(after.profile, is) ||
           (old->line != new->line &&has_rvalue_parameter(before.profile, was) !=
            has_rvalue_parameter(after.profile, is));
}

static void pair_round(side before, side after, pairing_rule rule) {
    candidates list = {0};
    add_candidates(&list, before, false, rule);
    add_candidates(&list, after, true, rule);
    if (list.count > 0) qsort(list.items, list.count, sizeof *list.items, by_key_and_place);
    for (size_t start = 0, end = 0; start < list.count; start = end) {
        size_t middle = start;
        for (; end < list.count && list.items[end].key == list.items[start].key; end++)
            middle += !list.items[end].is_after;
        if (!rule.in_order && end - start != 2) continue;
        for (size_t a = start, b = middle; a < middle && b < end; a++, b++) {
            if (!rule.with_parameters &&
                are_overloads(before, list.items[a].id, after, list.items[b].id))
                continue;
            before.counterparts[list.items[a].id] = list.items[b].id;
            after.counterparts[list.items[b].id] = list.items[a].id;
        }
    }
    free(list.items);
}

ecoprof_id *zp_function_counterparts(const ecoprof *before, const ecoprof *after) {
    side earlier = {before, zp_allocate(before->functions.count, sizeof(ecoprof_id))};
    side later = {after, zp_allocate(after->functions.count, sizeof(ecoprof_id))};
    for (size_t i = 0; i < ZP_COUNT_OF(rounds); i++) pair_round(earlier, later, rounds[i]);
    free(later.counterparts);
    return earlier.counterparts;
}

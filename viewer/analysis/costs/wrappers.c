/* A wrong guess would hide the line to change, so each kind of evidence must stand alone:
 *
 *   - the pass followed the block from the call to the function's result;
 *   - the name is an allocator's, and the signature agrees or is unknown;
 *   - the function returns void *, and its text shows that it only hands the block on;
 *   - its text shows that it only fills in the header of an object whose size its caller chose.
 *
 * A function that frees is a wrapper if it is named after one that allocates, as zfree is. */
#include "analysis/costs/wrappers.h"

#include "analysis/costs/wrapper_text.h"
#include "containers/map.h"
#include "containers/strings.h"

#define GIVES_ANYTHING                                                                             \
    (ECOPROF_FUNCTION_GIVES_MEMORY | ECOPROF_FUNCTION_GIVES_BYTES | ECOPROF_FUNCTION_GIVES_OBJECT)

/* The function's own name, without its scopes. Template arguments may follow it. */
static const char *unqualified(const char *name) {
    const char *own = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (*at == ':' && depth == 0) own = at + 1;
    }
    return own;
}

/* The end of the first word in `name` that one of libc's allocators has for its name, or NULL. */
static const char *after_libc_word(const char *name) {
    static const char *const words[] = {"malloc", "calloc",  "realloc", "memalign",
                                        "strdup", "strndup", "memdup"};
    for (size_t i = 0; i < ZP_COUNT_OF(words); i++) {
        const char *word = strcasestr(name, words[i]);
        /* Not "preallocate" or "item_realloc_count". */
        if (word && !zp_starts_with(word + strlen(words[i]), "at")) return word + strlen(words[i]);
    }
    return NULL;
}

/* Without a signature, the name must end as allocators' names do. */
static bool is_plainly_allocator(const char *name) {
    static const char *const endings[] = {"", "_", "0", "z", "_n", "array", "_usable", "64"};
    const char *rest = after_libc_word(name);
    if (!rest || strcasestr(name, "test") || strcasestr(name, "bench")) return false;
    for (size_t i = 0; i < ZP_COUNT_OF(endings); i++)
        if (strcmp(rest, endings[i]) == 0) return true;
    return false;
}

/* The members through which C++ containers and new-expressions get raw memory. */
static bool is_allocation_member(const char *name, const char *own) {
    return own != name && (strcmp(own, "allocate") == 0 || strcmp(own, "do_allocate") == 0 ||
                           zp_starts_with(own, "operator new"));
}

typedef enum { UNLIKELY, IF_TEXT_SHOWS, UNLESS_TEXT_DENIES, CERTAIN } likelihood;

static likelihood judge_function(const ecoprof *profile, const ecoprof_function *function) {
    if (function->flags & (ECOPROF_FUNCTION_ALLOCATOR | ECOPROF_FUNCTION_SYNTHETIC))
        return UNLIKELY;
    uint32_t gives = function->flags & GIVES_ANYTHING;
    if (!gives) gives = zp_declared_result(profile, function);
    const char *name = ecoprof_text(profile, function->name), *own = unqualified(name);
    if (is_allocation_member(name, own)) return UNLESS_TEXT_DENIES;
    if (gives == ECOPROF_FUNCTION_GIVES_OBJECT) return UNLIKELY;
    if (!gives) return is_plainly_allocator(own) ? UNLESS_TEXT_DENIES : UNLIKELY;
    if (after_libc_word(own)) return UNLESS_TEXT_DENIES;
    if (gives != ECOPROF_FUNCTION_GIVES_MEMORY) return UNLIKELY;
    return strcasestr(own, "alloc") ? UNLESS_TEXT_DENIES : IF_TEXT_SHOWS;
}

/* Hashes what comes before `word` in the name, as "luaM_" does in luaM_malloc_; or returns 0. */
static uint64_t family_of(const char *name, const char *word) {
    const char *found = strcasestr(name, word);
    return found && found > name ? zp_hash_bytes(name, found - name) : 0;
}

static void add_releasers(const ecoprof *profile, likelihood *likelihoods) {
    zp_map families = {0};
    for (size_t id = 1; id < profile->functions.count; id++) {
        if (likelihoods[id] != UNLESS_TEXT_DENIES) continue;
        uint64_t family =
            family_of(ecoprof_text(profile, profile->functions.items[id].name), "malloc");
        if (family) *zp_map_at(&families, family) = 1;
    }
    for (size_t id = 1; families.count && id < profile->functions.count; id++) {
        const char *name = ecoprof_text(profile, profile->functions.items[id].name);
        uint64_t family = family_of(name, "free");
        if (!family || !zp_map_get(&families, family)) continue;
        const char *rest = strcasestr(name, "free") + strlen("free");
        if (!rest[strspn(rest, "_")]) likelihoods[id] = CERTAIN;
    }
    zp_map_free(&families);
}

/* A row's `wrapper_frames` counts the allocator's own frame too. */
static void add_those_of_pass(const ecoprof *profile, zp_wrapping *wrappings) {
    const ecoprof_table *heap = ecoprof_find_table(profile, "heap");
    const int64_t *counts = ecoprof_find_column(heap, "wrapper_frames", ECOPROF_NUMBER);
    const int64_t *stacks = ecoprof_find_column(heap, "stack", ECOPROF_STACK);
    for (size_t row = 0; counts && stacks && row < heap->row_count; row++) {
        if (counts[row] < 2) continue;
        ecoprof_id stack = profile->stacks.items[stacks[row]].parent;
        for (int64_t left = counts[row] - 1; left > 0 && stack; left--) {
            ecoprof_id frame = profile->stacks.items[stack].frame;
            wrappings[frame] = ZP_WRAPPER_NOTICED;
            stack = profile->stacks.items[stack].parent;
        }
    }
}

/* A cheap test, which spares reading most functions' text. */
static bool takes_size_for_pointer(const ecoprof *profile, const ecoprof_function *function) {
    const char *line = ecoprof_find_source(profile, function->file, function->line);
    return line && strstr(line, "size_t") && line[strcspn(line, "*(")] == '*';
}

static void add_object_allocators(const ecoprof *profile, zp_wrapping *wrappings) {
    for (size_t id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        if (!wrappings[id] &&
            takes_size_for_pointer(profile, &profile->functions.items[frame->function]) &&
            zp_call_makes_any_object(profile, frame))
            wrappings[id] = ZP_WRAPPER_NOTICED;
    }
}

static void add_noticed(const ecoprof *profile, zp_wrapping *wrappings) {
    likelihood *likelihoods = zp_allocate(profile->functions.count, sizeof *likelihoods);
    for (size_t id = 1; id < profile->functions.count; id++)
        likelihoods[id] = judge_function(profile, &profile->functions.items[id]);
    add_releasers(profile, likelihoods);
    add_those_of_pass(profile, wrappings);
    for (size_t id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        likelihood chance = likelihoods[frame->function];
        if (chance == UNLIKELY && !wrappings[id]) continue;
        /* The pass also follows a block of a fixed size, to learn its type. */
        if (chance != CERTAIN && wrappings[id]) chance = UNLESS_TEXT_DENIES;
        zp_call_reading reading = zp_read_call(profile, frame);
        bool is_wrapper = chance == CERTAIN || reading == ZP_CALL_HANDS_ON ||
                          (chance == UNLESS_TEXT_DENIES && reading != ZP_CALL_CHOOSES_SIZE);
        wrappings[id] = is_wrapper ? ZP_WRAPPER_NOTICED : ZP_NO_WRAPPER;
    }
    free(likelihoods);
}

zp_wrapping *zp_find_wrappers(const ecoprof *profile, const zp_filters *filters) {
    zp_wrapping *wrappings = zp_allocate(profile->frames.count, sizeof *wrappings);
    add_noticed(profile, wrappings);
    add_object_allocators(profile, wrappings);
    for (size_t i = 0; i < filters->rule_count; i++) {
        if (filters->rules[i].kind != ZP_RULE_WRAPPER) continue;
        bool *is_named = zp_match_functions(profile, filters->rules[i].pattern);
        for (size_t id = 1; id < profile->frames.count; id++)
            if (is_named[profile->frames.items[id].function]) wrappings[id] = ZP_WRAPPER_NAMED;
        free(is_named);
    }
    return wrappings;
}

/* What a user may ask any view to leave out or to show. All zero is the default. */
#ifndef ZP_ANALYSIS_COSTS_FILTERS_H
#define ZP_ANALYSIS_COSTS_FILTERS_H

#include <ecoprof.h>

typedef enum { ZP_RULE_OWN, ZP_RULE_LIBRARY, ZP_RULE_WRAPPER } zp_rule_kind;

/* What the user says of some code: a glob for its paths or, for a wrapper, an expression. */
typedef struct {
    zp_rule_kind kind;
    const char *pattern;
} zp_code_rule;

/* The expressions are POSIX extended, and match anywhere in a name. */
typedef struct {
    const char *focus;         /* only stacks through a function that matches */
    const char *ignore;        /* no stacks through a function that matches */
    const char *thread;        /* only threads whose name matches, or whose tid it is */
    const char *route;         /* only what was spent on a request whose route matches */
    bool mine;                 /* charge library code to the user's code that called it */
    bool past_wrappers;        /* charge what an allocator's wrapper passes on to its caller */
    const zp_code_rule *rules; /* a later one overrides an earlier */
    size_t rule_count;
    bool full_names;
    bool all_frames; /* keep the allocators' own frames */
} zp_filters;

/* Fails if an expression does not compile. The calls below take only filters that pass. */
bool zp_filters_check(const zp_filters *filters, ecoprof_error *error);

/* Whether the filters can leave anything out of a total. */
bool zp_filters_narrow(const zp_filters *filters);

/* Each returns a flag for every id of its kind, for free(), or NULL if `pattern` is NULL. */
bool *zp_match_functions(const ecoprof *profile, const char *pattern);
bool *zp_match_threads(const ecoprof *profile, const char *pattern);
bool *zp_match_strings(const ecoprof *profile, const char *pattern);

typedef enum __attribute__((packed)) {
    ZP_MATCHES_NOTHING,
    ZP_MATCHES_BINARY,
    ZP_MATCHES_SOURCE,
} zp_code_match;

/* A glob may leave folders off the front of a path, and one that matches a folder matches all that
 * is in it. */
bool zp_glob_matches_path(const char *glob, const char *path);
/* For each function, which of its paths the glob matches, for free(). */
zp_code_match *zp_match_code(const ecoprof *profile, const char *glob);

/* A sentence about a filter that matches nothing in the profile, for free(), or NULL. */
char *zp_filters_miss(const ecoprof *profile, const zp_filters *filters);

#endif

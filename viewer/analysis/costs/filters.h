/* What a user may ask any view to leave out or to show. All zero is the default. */
#ifndef ZP_ANALYSIS_COSTS_FILTERS_H
#define ZP_ANALYSIS_COSTS_FILTERS_H

#include <ecoprof.h>

/* The expressions are POSIX extended, and match anywhere in a name. */
typedef struct {
    const char *focus;  /* only stacks through a function that matches */
    const char *ignore; /* no stacks through a function that matches */
    const char *thread; /* only threads whose name matches, or whose tid it is */
    const char *route;  /* only what was spent on a request whose route matches */
    bool mine;          /* charge library code to the user's code that called it */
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

/* A sentence about a filter that matches nothing in the profile, for free(), or NULL. */
char *zp_filters_miss(const ecoprof *profile, const zp_filters *filters);

#endif

/* What a user may ask any view to leave out or to show. All zero is the default. */
#ifndef ZP_ANALYSIS_FILTERS_H
#define ZP_ANALYSIS_FILTERS_H

#include <stdbool.h>

/* The expressions are POSIX extended, and match anywhere in a name. */
typedef struct {
    const char *focus;  /* only stacks through a function that matches */
    const char *ignore; /* no stacks through a function that matches */
    const char *thread; /* only threads whose name matches, or whose number or tid it is */
    const char *route;  /* only what was spent on a request whose route matches */
    bool mine;          /* charge library code to the user's code that called it */
    bool full_names;
    bool all_frames; /* keep the allocators' own frames */
} zp_filters;

#endif

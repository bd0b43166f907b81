/* A wrapper is a function that only passes an allocation on, such as xmalloc. Nobody can improve
 * its line, so its callers are charged. A constructor such as list_new is none: it chooses the
 * size, and so is the line to change. */
#ifndef ZP_ANALYSIS_COSTS_WRAPPERS_H
#define ZP_ANALYSIS_COSTS_WRAPPERS_H

#include "analysis/costs/filters.h"

typedef enum __attribute__((packed)) {
    ZP_NO_WRAPPER,
    ZP_WRAPPER_NOTICED, /* it passes on what an allocator, or another wrapper, gives it */
    ZP_WRAPPER_NAMED,   /* by --wrapper: it passes on all that is allocated below it */
} zp_wrapping;

/* One for each frame, for free(). */
zp_wrapping *zp_find_wrappers(const ecoprof *profile, const zp_filters *filters);

#endif

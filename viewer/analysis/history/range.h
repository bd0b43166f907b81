/* A range is the part of a run between two moments, as a profile of its own. Sums cover the range,
 * levels are as at its end, and peak bytes as at its largest heap. What the history cannot narrow
 * is left out, so nothing of the whole run can pass for the range's. */
#ifndef ZP_ANALYSIS_HISTORY_RANGE_H
#define ZP_ANALYSIS_HISTORY_RANGE_H

#include <ecoprof.h>

/* A range has this fact, the whole run's length, beside ZP_FACT_WINDOW_START. */
#define ZP_FACT_RUN_LENGTH "range_run_ns"

/* Below 0, a bound counts from the end of the run. */
typedef struct {
    int64_t from_ns, to_ns;
} zp_range;

#define ZP_WHOLE_RUN ((zp_range){0, INT64_MAX})

static inline bool zp_range_is_whole(zp_range range) {
    return range.from_ns == 0 && range.to_ns == INT64_MAX;
}

/* Turns the profile into the range, with its bounds rounded to the history's. No rows may be added
 * to its tables afterwards. On failure it is as it was. */
bool zp_range_narrow(ecoprof *profile, zp_range range, ecoprof_error *error);

/* Whether the profile is a range, and its bounds. */
bool zp_range_of(const ecoprof *profile, zp_range *range, int64_t *run_ns);

typedef struct {
    char text[32];
} zp_moment;

/* As --from takes it, to the millisecond: 2.5s */
zp_moment zp_moment_text(int64_t time_ns);

#endif

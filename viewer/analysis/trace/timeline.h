/* A profile's timeline, as the filters show it: each thread's steps, read one at a time.
 *
 *   for (size_t i = 0; i < timeline.threads.count; i++)
 *       for (zp_timeline_walk walk = zp_timeline_walk_of(&timeline, i); zp_timeline_next(&walk);)
 *           ... walk.step ...
 *
 * --focus and --route keep what lies inside a match, --ignore leaves that out, and --mine leaves
 * out the calls of library functions. What is shown is still balanced. */
#ifndef ZP_ANALYSIS_TRACE_TIMELINE_H
#define ZP_ANALYSIS_TRACE_TIMELINE_H

#include "timeline_tables.h"

#include "analysis/costs/filters.h"
#include "containers/array.h"

typedef struct {
    const char *category; /* "call", "task", "job", "message", "query" or "request" */
    char *name;           /* the user's bytes */
    ecoprof_id function;  /* or 0 */
    bool is_call, is_focus, is_route, is_ignored, is_hidden;
} zp_timeline_name;

typedef struct {
    int64_t number; /* in order of creation, from 0 */
    const char *name;
    int64_t first_seq;
    size_t first_event, event_count, first_mark, mark_count;
} zp_timeline_thread;

typedef struct {
    bool has_timestamps, lacks_calls;
    int64_t dropped;
    int64_t heap_bytes; /* before any mark */
    ZP_ARRAY(zp_timeline_name) names;
    ZP_ARRAY(zp_timeline_thread) threads;
    size_t event_count; /* of those threads */

    bool needs_focus, needs_route;
    const int64_t *events, *deltas_ns, *mark_positions, *mark_kinds, *mark_values, *mark_times_ns;
} zp_timeline;

/* Fails, with nothing to close, if the profile has no timeline or one that makes no sense. */
bool zp_timeline_open(zp_timeline *self, const ecoprof *profile, const zp_filters *filters,
                      ecoprof_error *error);
void zp_timeline_close(zp_timeline *self);

/* An event, or a mark that is not ZP_MARK_STATUS. */
typedef struct {
    bool is_mark;
    zp_mark_kind mark;
    zp_event_kind kind;
    int64_t value; /* a mark's; for an exit, its HTTP status or 0 */
    size_t name;   /* an index of the names */
    int64_t seq;
    size_t depth;    /* of the events around it that are shown */
    int64_t time_ns; /* since the start of the run; 0 without timestamps */
} zp_timeline_step;

static inline bool zp_event_enters(zp_event_kind kind) {
    return kind < ZP_EVENT_EXIT;
}

typedef struct {
    zp_timeline_step step;

    const zp_timeline *timeline;
    const zp_timeline_thread *thread;
    size_t position, mark, depth;
    size_t focus_count, route_count, ignored_count; /* of the events that are open */
    int64_t event_ns;
} zp_timeline_walk;

zp_timeline_walk zp_timeline_walk_of(const zp_timeline *timeline, size_t thread);
bool zp_timeline_next(zp_timeline_walk *walk);

#endif

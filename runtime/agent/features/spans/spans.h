/* Spans: the tasks, jobs, messages, queries and requests of a program, whoever reports them.
 *
 * Every span is counted, under its name and the stack that began it. While a thread is inside a
 * request, all that it records carries the request's route. The caller keeps the zp_span, so there
 * is no limit on nesting. All is signal-safe and leaves errno alone. */
#ifndef ZP_AGENT_SPANS_H
#define ZP_AGENT_SPANS_H

#include "abi/spans.h"
#include "core/process/thread.h"

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    zp_span_category category;
    uint16_t name;       /* from zp_span_name, or 0 */
    zp_path_id function; /* with no name: a path of one frame, whose function names the span */
    uint64_t flow;       /* from zp_flow_start, or 0 */
    uint16_t status;     /* an HTTP status, set before the span is left, or 0 */
    int32_t extra_count; /* it counts as this many more spans than one; -1 adds only its time */
    /* The span starts inside one call and ends inside another, as a request does between a read
     * and a write. It nests with other spans, but not with calls. */
    bool crosses_calls;

    uint16_t outer_route;
    uint32_t cell, pid;
    uint64_t start_ns;
    bool was_entered, is_traced; /* ever; and in the piece that is running */
} zp_span;

ZP_INTERNAL bool zp_is_serving;      /* under `zprof serve` */
ZP_INTERNAL bool zp_spans_are_timed; /* requests always are */

bool zp_spans_start(void);
void zp_spans_enrol(zp_thread *thread);

/* A thread's route is that of its innermost request span or job, which zp_route_set sets and
 * returns; failing that, the ambient one, of the connection that it works for. */
uint16_t zp_route_set(zp_thread *thread, uint16_t route);
void zp_route_set_ambient(zp_thread *thread, uint16_t route);

/* Interns a name. Each category has a budget of names, past which the answer is "(other)". */
uint16_t zp_span_name(zp_span_category category, const char *chars, size_t length);

/* Marks the place where work is created or queued, for the span that will do it. */
uint64_t zp_flow_start(zp_thread *thread);

/* A span that runs in one piece. */
void zp_span_begin(zp_thread *thread, zp_span *span);
void zp_span_end(zp_thread *thread, zp_span *span);

/* A span that runs in pieces, perhaps on several threads: it is opened and closed once, and each
 * piece lies between an enter and a leave on one thread. */
void zp_span_open(zp_thread *thread, zp_span *span);
void zp_span_enter(zp_thread *thread, zp_span *span);
void zp_span_leave(zp_thread *thread, const zp_span *span);
void zp_span_close(zp_thread *thread, const zp_span *span);

#endif

/* What spans, requests and waits leave in the recording. */
#ifndef ZP_ABI_SPANS_H
#define ZP_ABI_SPANS_H

#include "recording.h"
#include "trace_settings.h"

/* A span is counted in a cell of kind ZP_CELL_SPAN + its category, whose detail is its name. */
static_assert(ZP_CELL_SPAN + ZP_SPAN_REQUEST == ZP_CELL_LAST_SPAN, "a kind for each category");

/* In a span cell's detail: the rest is no name, but a path of one frame that names a function. */
#define ZP_SPAN_NAMED_BY_PATH (1u << 23)

/* The detail of a ZP_CELL_WAIT has its kind in the low bits, and above them the name of the call.
 */
#define ZP_WAIT_KIND_BITS 2
typedef enum { ZP_WAIT_IDLE, ZP_WAIT_LOCK, ZP_WAIT_IO } zp_wait_kind;

/* The wait that a thread is in. Its cell does not have it yet. */
typedef struct {
    zp_record record;          /* in ZP_LIST_WAITERS */
    _Atomic uint64_t since_ns; /* on the monotonic clock; 0 between waits */
    zp_path_id path;           /* these four are its cell's */
    uint16_t thread, route;
    uint32_t detail;
    uint32_t lock;          /* the detail of its ZP_CELL_HOLD, if the lock has a holder; or 0 */
    uint64_t thread_cpu_ns; /* that of its entry of the thread table, at that moment */
} zp_waiter_record;

/* Latencies are counted in buckets of microseconds: exact below 32, then 16 to each doubling, so a
 * bucket's middle is within about 3% of all that it holds. The last is for 19 hours and more. */
#define ZP_LATENCY_STEP_BITS 4
#define ZP_LATENCY_BUCKETS (33 << ZP_LATENCY_STEP_BITS)

static inline unsigned zp_latency_bucket(uint64_t us) {
    unsigned shift = 63 - ZP_LATENCY_STEP_BITS - __builtin_clzll(us | 1 << ZP_LATENCY_STEP_BITS);
    uint64_t bucket = ((uint64_t)shift << ZP_LATENCY_STEP_BITS) + (us >> shift);
    return bucket < ZP_LATENCY_BUCKETS ? (unsigned)bucket : ZP_LATENCY_BUCKETS - 1;
}

/* The least latency that falls in a bucket. */
static inline uint64_t zp_latency_floor_us(unsigned bucket) {
    unsigned doublings = bucket >> ZP_LATENCY_STEP_BITS, shift = doublings ? doublings - 1 : 0;
    return (uint64_t)(bucket - (shift << ZP_LATENCY_STEP_BITS)) << shift;
}

#define ZP_ROUTE_STATUSES 16

/* The requests of one route that have ended. A route may have several, and a reader adds them. */
typedef struct {
    zp_record record; /* in ZP_LIST_ROUTES */
    uint64_t name;
    struct {
        _Atomic uint64_t status, count; /* the first statuses seen; 0 is a free place */
    } statuses[ZP_ROUTE_STATUSES];
    _Atomic uint64_t latencies[ZP_LATENCY_BUCKETS];
} zp_route_record;

#endif

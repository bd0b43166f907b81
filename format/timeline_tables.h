/* How a profile holds a timeline: four tables, whose rows refer to each other by position.
 *
 *   timeline_names     category, name, function
 *   timeline_threads   number, thread, first_seq, events, marks: how many rows of the next two
 *   timeline           event: a row of the names << 3 | a zp_event_kind; delta_ns with timestamps
 *   timeline_marks     position: the thread's events before it; kind, value, time_ns
 *
 * Each thread's events are balanced. The facts are "timeline_dropped", "timeline_heap_bytes" (the
 * heap's size before any mark), and "timeline_lacks_calls" if they were asked for in vain. */
#ifndef ZP_FORMAT_TIMELINE_TABLES_H
#define ZP_FORMAT_TIMELINE_TABLES_H

typedef enum {
    ZP_EVENT_ENTER,
    ZP_EVENT_RESUME,  /* an entry that continues something earlier */
    ZP_EVENT_RESTORE, /* an entry that was dropped, and is known from what follows */
    ZP_EVENT_EXIT,
    ZP_EVENT_CUT, /* an exit that never happened: the timeline ends inside it */
    ZP_EVENT_KIND_COUNT,
} zp_event_kind;

#define ZP_EVENT_KIND_BITS 3

typedef enum {
    ZP_MARK_FLOW_OUT, /* a thread or a job was created here; the value identifies it */
    ZP_MARK_FLOW_IN,  /* and starts with the next entry */
    ZP_MARK_HEAP,     /* the value is a change in live bytes */
    ZP_MARK_STATUS,   /* the value is the HTTP status of the next exit */
    ZP_MARK_KIND_COUNT,
} zp_mark_kind;

#define ZP_LACKS_CALLS_WARNING                                                                     \
    "the timeline has no calls, because the program has no call probes; build it with "            \
    "--profile-calls"

#endif

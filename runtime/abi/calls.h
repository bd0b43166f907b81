/* Call probes: what their inline code knows of the agent, and what they leave in the recording.
 *
 * Each thread has a tree with a node for each call path, and a *position* in it. There are three
 * probes, whose registers are in the agent's machine/probes.h:
 *
 *   enter   steps to the function's child of the position, and counts a call there
 *   move    sets the position; 0 is the root, where a new fiber starts
 *   locate  reads the position
 *
 * A function keeps both positions in its own frame. It moves to the old one to return, and to its
 * own wherever control may have come back by an odd way: a landing pad, setjmp, another fiber. So
 * an exit that never ran needs no bookkeeping, and no return address is ever touched.
 *
 * A tiny inlined call is *light*: it is counted at its own node, but the position stays where it
 * is, so its time is its caller's. While calls are observed it is entered like any other. */
#ifndef ZP_ABI_CALLS_H
#define ZP_ABI_CALLS_H

/* Offsets for assembly. */
#define ZP_CALL_FUNCTION_ID 0
#define ZP_CALL_FUNCTION_SLOT 12
#define ZP_CALL_FUNCTION_WEIGHT 13
#define ZP_CALL_NODE_KEY 0
#define ZP_CALL_NODE_COUNTERS 8
#define ZP_CALL_NODE_FRAME 16
#define ZP_CALL_NODE_CLOCK 24
#define ZP_CALL_NODE_CHILDREN 32
#define ZP_CALL_THREAD_POSITION 0
#define ZP_CALL_THREAD_SALT 8
#define ZP_CALL_THREAD_CLOCK 16
#define ZP_CALL_COUNTERS_CALLS 0
#define ZP_CALL_COUNTERS_TICKS 8
#define ZP_CALL_CLOCK_SINCE 0
#define ZP_CALL_CLOCK_RUNNING 8

#ifndef __ASSEMBLER__

#include "notes.h"
#include "recording.h"

#include <stddef.h>
#include <string.h>

#define ZP_CALL_SLOTS 24

enum {
    ZP_CALL_FUNCTION_MAIN = 1,
    ZP_CALL_FUNCTION_SYSTEM = 2, /* from a system header */
    ZP_CALL_FUNCTION_SPAN = 4,   /* each call is a span, whose category is in the top bits */
};
#define ZP_CALL_FUNCTION_CATEGORY_SHIFT 12

/* A constant in the program. The id is a hash of the symbol and the place, so it is the same in
 * every module and binary, and it outlives dlclose and identical-code folding. */
typedef struct {
    uint64_t id;
    uint32_t line;
    uint8_t slot;   /* below ZP_CALL_SLOTS: where a caller's node remembers this child */
    uint8_t weight; /* 1, or 0 where a coroutine resumes */
    uint16_t flags;
    /* The symbol, the source file, and for a mangled symbol the name without parameters and
     * template arguments. Each ends with NUL. */
    char text[];
} zp_call_function;

static inline const char *zp_call_file(const zp_call_function *function) {
    return function->text + strlen(function->text) + 1;
}

static inline const char *zp_call_name(const zp_call_function *function) {
    const char *file = zp_call_file(function), *name = file + strlen(file) + 1;
    return *name ? name : function->text;
}

typedef struct {
    uint64_t calls;
    int64_t ticks; /* of the time-stamp counter, while this was the position */
} zp_call_counters;

/* The time that is not yet in any counters. */
typedef struct zp_call_clock {
    uint64_t since_ticks;
    uint64_t running; /* the address of the position's counters, or 0 */
} zp_call_clock;

/* All zero is a valid node, whose every child is itself and matches no function. */
typedef struct {
    uint64_t key; /* the function's id xor the salt of the thread that owns the node */
    zp_call_counters *counters;
    uintptr_t frame; /* the stack pointer at the last entry */
    zp_call_clock *clock;
    int32_t children[ZP_CALL_SLOTS]; /* a cache: the distance in bytes from this node */
} zp_call_node;

typedef struct {
    zp_call_node *position;
    uint64_t salt;
    zp_call_clock *clock; /* never NULL, so that it differs from a zero node's */
} zp_call_thread;

/* Part of each binary's zp_probe_table. */
typedef struct {
    /* Where the zp_call_thread is from the thread pointer, while calls are only counted. If it is
     * 0, every probe calls one of the routines below, and positions are opaque. */
    int64_t thread_offset;
    void (*enter)(void), (*move)(void), (*locate)(void);
    union {
        zp_call_node nowhere; /* the position while there is no agent; its children stay 0 */
        struct {
            /* Both are 0 if calls cannot be light. The first is as thread_offset. */
            int64_t light_thread_offset;
            void (*count)(void);
        };
    };
} zp_call_probes;

/* The recording. */

typedef struct {
    zp_record record; /* in ZP_LIST_BUILD_NOTES */
    uint64_t type;    /* a zp_build_note */
    char text[];      /* ends with NUL */
} zp_build_note_record;

/* A zp_call_function follows it. */
typedef struct {
    zp_record record; /* in ZP_LIST_CALL_FUNCTIONS */
    uint64_t number;  /* from 1 */
} zp_call_function_record;

/* One per recording, if any probe has run. */
typedef struct {
    zp_record record; /* in ZP_LIST_CALL_SETUP */
    /* All are 0 if calls are only counted. */
    uint64_t origin_ticks, origin_monotonic_ns;
    double ns_per_tick;
    /* What one entry and exit add to the time of the function, and to that of its caller. */
    double callee_cost_ticks, caller_cost_ticks;
} zp_call_setup_record;

typedef struct {
    zp_call_counters counters;
    uint32_t number;           /* from ZP_PATH_FIRST_FRAME, and above its parent's */
    uint32_t parent;           /* a number, ZP_PATH_ROOT, ZP_PATH_PROGRAM or ZP_PATH_TRUNCATED */
    _Atomic uint64_t function; /* its number, written last */
} zp_call_entry;

#define ZP_CALL_PAGE_ENTRIES 62

/* Part of one thread's tree. The clock is used in its first page only. */
typedef struct {
    zp_record record; /* in ZP_LIST_CALL_PAGES */
    zp_call_clock clock;
    zp_call_counters outside; /* of the roots, which no report shows */
    uint64_t thread;          /* an index of the thread table */
    uint64_t address;         /* of this record in the process, to make sense of clock.running */
    zp_call_entry entries[ZP_CALL_PAGE_ENTRIES];
} zp_call_page_record;

#define ZP_CHECK_OFFSET(type, field, offset)                                                       \
    static_assert(offsetof(type, field) == (offset), #field)
ZP_CHECK_OFFSET(zp_call_function, id, ZP_CALL_FUNCTION_ID);
ZP_CHECK_OFFSET(zp_call_function, slot, ZP_CALL_FUNCTION_SLOT);
ZP_CHECK_OFFSET(zp_call_function, weight, ZP_CALL_FUNCTION_WEIGHT);
ZP_CHECK_OFFSET(zp_call_node, key, ZP_CALL_NODE_KEY);
ZP_CHECK_OFFSET(zp_call_node, counters, ZP_CALL_NODE_COUNTERS);
ZP_CHECK_OFFSET(zp_call_node, frame, ZP_CALL_NODE_FRAME);
ZP_CHECK_OFFSET(zp_call_node, clock, ZP_CALL_NODE_CLOCK);
ZP_CHECK_OFFSET(zp_call_node, children, ZP_CALL_NODE_CHILDREN);
ZP_CHECK_OFFSET(zp_call_thread, position, ZP_CALL_THREAD_POSITION);
ZP_CHECK_OFFSET(zp_call_thread, salt, ZP_CALL_THREAD_SALT);
ZP_CHECK_OFFSET(zp_call_thread, clock, ZP_CALL_THREAD_CLOCK);
ZP_CHECK_OFFSET(zp_call_counters, calls, ZP_CALL_COUNTERS_CALLS);
ZP_CHECK_OFFSET(zp_call_counters, ticks, ZP_CALL_COUNTERS_TICKS);
ZP_CHECK_OFFSET(zp_call_clock, since_ticks, ZP_CALL_CLOCK_SINCE);
ZP_CHECK_OFFSET(zp_call_clock, running, ZP_CALL_CLOCK_RUNNING);

#endif
#endif

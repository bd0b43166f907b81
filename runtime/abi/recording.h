/* The recording: the agent's tables, in a sparse file that it maps shared.
 *
 *   header | threads | names | paths | cells | records ... | timeline
 *
 * The four tables are arrays with a fixed capacity. Records vary in size and form lists, newest
 * first. Nothing moves or is removed, and an entry is whole before anything refers to it, so the
 * file can be read at any instant. A reader must still check every index and offset: the program
 * may have scribbled on it. The process holds an exclusive flock through its mapping, so the lock
 * is free exactly when the process has ended or executed another program. */
#ifndef ZP_ABI_RECORDING_H
#define ZP_ABI_RECORDING_H

#include <assert.h>
#include <stdint.h>

#include "control.h"
#include "heap_detail.h"

#define ZP_RECORDING_MAGIC "zprofrec"
#define ZP_RECORDING_VERSION 1
#define ZP_PID_NAMESPACE_FILE "/proc/self/ns/pid"

/* Bytes from the start of the file. 0 is none. */
typedef uint64_t zp_offset;

typedef struct {
    zp_offset offset;
    uint32_t capacity;
    _Atomic uint32_t count; /* entries handed out; one that is not yet filled is all zero */
} zp_table;

/* Paths: a prefix tree of stacks, root first. A parent's id is below its child's. */

typedef uint32_t zp_path_id;
enum {
    ZP_PATH_ROOT,      /* its children are main and the functions of threads and fibers */
    ZP_PATH_PROGRAM,   /* outside those: the loader, constructors, destructors */
    ZP_PATH_BROKEN,    /* the walk failed before it reached a root */
    ZP_PATH_TRUNCATED, /* a table was full */
    ZP_PATH_ZPROF,     /* the agent's own code */
    ZP_PATH_FIRST_FRAME,
};

#define ZP_MODULE_NONE 0         /* code outside any file; the address is absolute */
#define ZP_MODULE_GAP UINT32_MAX /* stands for the middle of a stack that was too deep */

typedef struct {
    zp_path_id parent;
    uint32_t module;  /* a zp_module_record's id */
    uint64_t address; /* as linked, and inside the instruction: a return address is less 1 */
} zp_path;

/* Cells: the counters of one path on one thread. Only one thread writes a cell, so several may
 * have the same key, and a reader adds them up. */

typedef enum {
    ZP_CELL_UNUSED,
    ZP_CELL_SAMPLE, /* detail: the number of the timed call that was being charged, or 0 */
    ZP_CELL_HEAP,   /* detail: see heap_detail.h */
    ZP_CELL_WAIT,   /* this and the next five are in spans.h */
    ZP_CELL_SPAN,
    ZP_CELL_LAST_SPAN = ZP_CELL_SPAN + 4,
    /* detail: the name of the type, perhaps with ZP_COPY_UNWALKED */
    ZP_CELL_BYTEWISE_COPY,
    ZP_CELL_CONSTRUCTOR_COPY,
    /* Light mode. A sample is like a heap cell, but each block stands for many. */
    ZP_CELL_HEAP_SAMPLE,
    ZP_CELL_LIGHT,
    ZP_CELL_MAPPING, /* see mappings.h */
    ZP_CELL_HOLD,    /* see locks.h */
    ZP_CELL_KIND_COUNT,
} zp_cell_kind;

typedef struct {
    uint64_t count;
    uint64_t bytes;
} zp_tally;

/* A thread's CPU time is the sum of its cells' direct_ns and a rest. The rest was spent in the
 * kernel, where perf events do not fire, and is shared out in proportion to kernel_ns. */
typedef struct {
    uint64_t count;
    uint64_t direct_ns;
    uint64_t kernel_ns;
    uint64_t own_work_ticks; /* what the agent has kept out of the time of timed calls */
} zp_sample_counters;

/* A block that another thread frees is released in a cell of that thread with the same key. */
typedef struct {
    zp_tally allocated;
    zp_tally released; /* by free or by a reallocation */
    uint64_t temporary;
    /* allocated.bytes - released.bytes at the peak, unless the cell's peak_epoch is below the
     * header's. Then the cell has not changed since the peak. */
    int64_t bytes_at_peak;
} zp_heap_counters;

/* The counts in a ZP_CELL_HEAP_SAMPLE have this many bits of fraction. Its bytes have none. */
#define ZP_SAMPLE_COUNT_BITS 16

/* Exact totals for all that a thread did while allocations were sampled. Its path is the root. */
typedef struct {
    zp_tally allocated;
    uint64_t frees, reallocs;
    uint64_t sample_at_bytes; /* the block that takes allocated.bytes past this is sampled */
    uint64_t mean_sample_bytes;
} zp_light_counters;

/* The cell holds the copies that one probe counted without a walk. Its path is the probe's address
 * alone, under ZP_PATH_TRUNCATED. */
#define ZP_COPY_UNWALKED 0x10000

typedef struct {
    zp_tally counted;
    zp_tally weight; /* about how much of its probe's unwalked copies was on this path */
    union {
        zp_path_id site; /* the path of its probe's unwalked cell */
        int32_t skips;   /* in that cell: how many more the probe may count before it walks */
    };
    uint64_t walks; /* in that cell too */
} zp_copy_counters;

typedef struct {
    uint64_t count;
    uint64_t elapsed_ns;
} zp_timed_counters;

typedef struct {
    zp_path_id path;
    uint16_t thread; /* an index of the thread table */
    uint16_t route;  /* the name of the request being served, or 0 */
    uint32_t kind : 8;
    uint32_t detail : 24;
    uint32_t peak_epoch;
    union {
        zp_sample_counters sample;
        zp_heap_counters heap;
        zp_light_counters light;
        zp_copy_counters copy;
        zp_timed_counters timed; /* of waits, holds and spans */
    };
} zp_cell;
static_assert(sizeof(zp_cell) == 64, "a cell is one cache line");

/* Threads, in order of creation. All those past ZP_THREADS_LISTED share one last entry. */

#define ZP_THREADS_LISTED 256

typedef struct {
    _Atomic uint64_t cpu_ns;
    _Atomic uint32_t thread_count;
    uint32_t tid;
    zp_path_id function; /* a path of one frame, the thread's function; 0 for main or if unknown */
    char name[20];       /* the kernel's name for it */
} zp_thread_entry;

/* Records. The names table holds the zp_offset of each zp_name_record; name 0 is none. */

typedef enum {
    ZP_LIST_MODULES,
    ZP_LIST_NOTES, /* zp_name_record: a warning in the agent's own words */
    /* These four are in calls.h. */
    ZP_LIST_BUILD_NOTES,
    ZP_LIST_CALL_SETUP,
    ZP_LIST_CALL_FUNCTIONS,
    ZP_LIST_CALL_PAGES,
    ZP_LIST_ROUTES, /* this and the next are in spans.h */
    ZP_LIST_WAITERS,
    ZP_LIST_SNAPSHOTS, /* see snapshot.h */
    ZP_LIST_FOOTPRINT,
    ZP_LIST_TIMELINE, /* in timeline.h */
    ZP_LIST_IMAGES,
    ZP_LIST_HISTORY, /* this and the next are in history.h */
    ZP_LIST_HISTORY_CHUNKS,
    ZP_LIST_SCHEDULE, /* this and the next are in schedule.h */
    ZP_LIST_CORES,
    ZP_LIST_LIMIT = 32,
} zp_list;

typedef struct {
    zp_offset next;      /* the previous record of its list */
    uint64_t size_bytes; /* with this header */
} zp_record;

typedef struct {
    zp_record record;
    char text[]; /* ends with NUL */
} zp_name_record;

enum {
    ZP_MODULE_EXECUTABLE = 1,
    ZP_MODULE_PROBED = 2, /* it holds code from the pass */
    ZP_MODULE_VDSO = 4,   /* it has no file */
    /* A walk broke in its code: where it has no unwind tables, or where it has some. */
    ZP_MODULE_TABLES_MISSING = 0x100,
    ZP_MODULE_TABLES_FAILED = 0x200,
};

typedef struct {
    zp_record record;
    uint32_t id; /* from 1; a file that is loaded again keeps its id */
    _Atomic uint32_t flags;
    _Atomic uint64_t load_bias; /* where it was last loaded, less where it was linked */
    uint32_t build_id_bytes;
    uint8_t build_id[36];
    uint64_t file_bytes, file_modified_ns; /* tell a changed file that has no build id; or 0 */
    char path[];                           /* absolute, and ends with NUL */
} zp_module_record;

/* The whole file of a module that is no longer at its path. */
typedef struct {
    zp_record record;
    uint64_t module;
    uint8_t bytes[];
} zp_image_record;

/* X(id, the warning, with %s for the count). */
#define ZP_LOSSES(X)                                                                               \
    X(RECURSION_FOLDED, "there were very many distinct stacks, so recursion was folded in %s of "  \
                        "them; totals are exact")                                                  \
    X(TABLE_FULL, "the recording was full, so %s stacks are under [truncated]; totals are exact")  \
    X(CALLERS_GUESSED,                                                                             \
      "%s stacks were followed by a frame pointer where unwind tables are missing "                \
      "or wrong, and may lack a caller")                                                           \
    X(WALKS_DISAGREED, "ZPROF_CHECK_WALKS found %s events that the fast walk would have given "    \
                       "the wrong stack; please report this")                                      \
    X(BLOCKS_UNTRACKED, "there was no memory to track %s blocks, so they are not counted; raise "  \
                        "the address-space limit (ulimit -v)")                                     \
    X(FREES_UNSEEN, "%s blocks were freed by a call that zprof cannot see, so live and peak "      \
                    "bytes may be too high")                                                       \
    X(EVENTS_IN_HANDLERS, "%s events in signal handlers that interrupted zprof are not counted")   \
    X(CALLS_FOLDED, "recursion was deep or varied, so %s call paths were folded into an earlier "  \
                    "call of the same function; each function's calls are exact")                  \
    X(CALLS_UNCOUNTED, "the recording was full, so %s calls are not counted; free some disk "      \
                       "space, or probe fewer functions with --profile-only")                      \
    X(SPANS_UNNAMED, "there were very many distinct routes, queries or other span names, so %s "   \
                     "spans are under (other); totals are exact")                                  \
    X(SAMPLING_BLOCKED_MS, "for %s ms SIGURG was blocked, as it is in some signal handlers, so "   \
                           "that time could not be sampled where it was spent")                    \
    X(REQUESTS_UNPAIRED, "%s times, responses were malformed or too far behind to be paired with " \
                         "their requests, which are counted but have no latency")                  \
    X(CONNECTIONS_UNREADABLE, "%s connections carried something other than plain HTTP/1.x (TLS, "  \
                              "HTTP/2, malformed bytes), and were not followed past it")           \
    X(CONNECTIONS_IN_STDIO, "%s accepted connections went to fdopen, where zprof sees no "         \
                            "requests; mark them with ZPROF_SPAN(ZPROF_REQUEST, name)")            \
    X(SPANS_TOO_DEEP, "%s spans were inside too many others and are not counted; check that each " \
                      "zprof_span_begin has its zprof_span_end")                                   \
    X(SPANS_MISPLACED, "%s spans had no valid category and are not counted; use one from "         \
                       "ZPROF_TASK to ZPROF_REQUEST")                                              \
    X(TAPS_TOO_DEEP, "%s events were inside too many others to be tapped; narrow the glob")        \
    X(THREADS_UNSAMPLED, "%s threads could not get a CPU timer and were not sampled; raise the "   \
                         "limit on pending signals (ulimit -i)")                                   \
    X(THREADS_WITHOUT_PERF, "%s threads could not get a perf event and were sampled at the "       \
                            "kernel's tick; raise ulimit -l and ulimit -n")                        \
    X(THREADS_UNRECORDED, "there was no room to record %s threads; free some memory or disk "      \
                          "space")                                                                 \
    X(PREEMPTED_MS, "threads waited %s ms for a processor, and the calls' times, which are "       \
                    "elapsed, include that; run it on an idle machine")                            \
    X(MAPPINGS_UNTRACKED,                                                                          \
      "there was no memory to track %s mappings, so they are not counted; raise "                  \
      "the address-space limit (ulimit -v)")

#define ZP_LOSS_ID(id, warning) ZP_LOSS_##id,
typedef enum { ZP_LOSSES(ZP_LOSS_ID) ZP_LOSS_COUNT, ZP_LOSS_LIMIT = 64 } zp_loss;

typedef enum {
    ZP_ENDING_RUNNING,        /* or killed, if the lock is free */
    ZP_ENDING_EXIT,           /* ending_code is the status */
    ZP_ENDING_IMMEDIATE_EXIT, /* _exit or quick_exit, which run no destructors */
    ZP_ENDING_EXEC,
    ZP_ENDING_DETACHED, /* the process runs on, and may still hold the lock */
} zp_ending;

typedef enum { ZP_CLOCK_NONE, ZP_CLOCK_TIMER, ZP_CLOCK_PERF } zp_clock;

enum {
    ZP_RECORDING_FORKED = 1,  /* blocks from before the fork are not counted */
    ZP_RECORDING_NO_HEAP = 2, /* allocations are not recorded; a note says why */
    /* The executable has an allocator of its own. Calls to it are seen only if it is PROBED. */
    ZP_RECORDING_HIDDEN_ALLOCATOR = 4,
    ZP_RECORDING_NO_SOURCE = 8,          /* whoever finishes it must store no source text */
    ZP_RECORDING_MAPPINGS = 0x20,        /* they are counted */
    ZP_RECORDING_AWAITS_SNAPSHOT = 0x40, /* one is wanted at the exit, which has yet to come */
    ZP_RECORDING_WAITS = 0x80,
    ZP_RECORDING_PAUSED = 0x100, /* at this moment */
    ZP_RECORDING_STARTED_PAUSED = 0x200,
    ZP_RECORDING_PAUSED_LATER = 0x400,
    ZP_RECORDING_HOLDS = 0x8000,      /* waits for locks are charged to their holders */
    ZP_RECORDING_LIGHT = 0x10000,     /* it was started in light mode */
    ZP_RECORDING_EXACT_NOW = 0x20000, /* and has been switched to exact, at this moment */
    ZP_RECORDING_ATTACHED = 0x100000, /* blocks from before it began are not counted */
};

typedef struct {
    char magic[8]; /* written last */
    uint32_t version;
    _Atomic uint32_t flags;
    uint32_t pid, parent_pid;
    _Atomic uint32_t ending;
    int32_t ending_code;
    _Atomic uint32_t clock;
    _Atomic uint32_t threads_created; /* not counting the first */
    uint64_t period_ns;
    uint64_t start_unix_ns, start_monotonic_ns;
    _Atomic uint64_t last_monotonic_ns; /* the last sign of life */

    zp_table threads, names, paths, cells;
    zp_offset records_start;
    _Atomic zp_offset records_end;
    _Atomic zp_offset lists[ZP_LIST_LIMIT];
    _Atomic uint64_t losses[ZP_LOSS_LIMIT];

    char program[256];    /* its base name */
    char output[4096];    /* the profile's absolute path */
    char directory[4096]; /* the working directory at the start */
    zp_control_mailbox control;

    /* Every allocation reads the epoch, so it is away from all that changes more often. */
    _Alignas(64) _Atomic uint32_t peak_epoch; /* the one that began at the peak */
    _Atomic uint32_t epoch;                   /* the agent's own: the current one */
    _Atomic uint64_t peak_bytes;

    /* Each of these is 0 if it is not known. */
    uint64_t pid_namespace;     /* the inode of ZP_PID_NAMESPACE_FILE */
    uint64_t children_cpu_ns;   /* of the children that it had waited for when it ended */
    _Atomic uint32_t heartbeat; /* `zprof attach` keeps changing it */
} zp_recording_header;

#endif

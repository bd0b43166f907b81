/* libecoprof: a profile in memory, and the .ecoprof file that holds it.
 *
 *   tables of measurements -> stacks -> frames -> functions -> modules
 *                          -> threads                  (and all of them -> strings)
 *
 * Every list is indexed by id, and its entry 0 is all zero and means "none": the empty string, the
 * empty stack, an unknown function. Read the structs directly; change the lists only through the
 * ecoprof_add_* calls. A profile that was read has been validated, so each id in it is in range.
 * A profile is for one thread at a time. If memory runs out, the process exits with a message.
 *
 * Link with -lecoprof -lprotobuf-c -lz. */
#ifndef ECOPROF_H
#define ECOPROF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ECOPROF_VERSION 1
#define ECOPROF_SUFFIX ".ecoprof"

/* Limits. The reader refuses a file past any of them; ecoprof_add_string cuts longer text. */
#define ECOPROF_MAX_FILE_BYTES (UINT64_C(1) << 31) /* after decompression */
#define ECOPROF_MAX_STRING_BYTES 65536
#define ECOPROF_MAX_STACK_DEPTH 65536
#define ECOPROF_MAX_TABLES 256
#define ECOPROF_MAX_COLUMNS 32

/* Errors */

typedef enum {
    ECOPROF_OK,
    ECOPROF_FAILED,  /* none of the causes below */
    ECOPROF_MISSING, /* there is no such file */
    ECOPROF_EMPTY,
    ECOPROF_FOREIGN, /* some other kind of file */
    ECOPROF_NEWER,   /* written in a later version of the format */
    ECOPROF_CUT,
    ECOPROF_DAMAGED,
    ECOPROF_TOO_LARGE,
} ecoprof_status;

typedef struct {
    ecoprof_status status;
    char message[1024]; /* the cause and the next step, in one line */
} ecoprof_error;

/* Fills `error` with ECOPROF_FAILED and the message, and returns false. */
bool ecoprof_fail(ecoprof_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The model */

typedef uint32_t ecoprof_id;
typedef ecoprof_id ecoprof_string; /* equal texts have equal ids */

typedef enum { ECOPROF_CLOCK_NONE, ECOPROF_CLOCK_TIMER, ECOPROF_CLOCK_PERF } ecoprof_clock;

typedef enum {
    ECOPROF_ENDING_UNKNOWN,        /* it died, and nobody saw how */
    ECOPROF_ENDING_EXIT,           /* ending_code is the status */
    ECOPROF_ENDING_IMMEDIATE_EXIT, /* _exit or quick_exit; ending_code is the status */
    ECOPROF_ENDING_EXEC,
    ECOPROF_ENDING_SIGNAL,  /* ending_code is the signal */
    ECOPROF_ENDING_RUNNING, /* if the run is complete, `zprof attach` has left it */
} ecoprof_ending;

typedef struct {
    ecoprof_string program; /* its base name */
    uint32_t pid;
    ecoprof_clock clock;
    ecoprof_ending ending;
    int32_t ending_code;
    bool complete; /* false after a kill or a crash, and while it runs */
    uint64_t period_ns, start_unix_ns, wall_ns, cpu_ns;
} ecoprof_run;

typedef struct {
    ecoprof_string path;
    ecoprof_string build_id; /* in hexadecimal */
} ecoprof_module;

enum {
    ECOPROF_FUNCTION_USER = 1, /* the user's own code, as opposed to a library's */
    ECOPROF_FUNCTION_ALLOCATOR =
        2, /* malloc, operator new, std::allocator: folds into its caller */
    ECOPROF_FUNCTION_SYNTHETIC = 4, /* no code: [program], [truncated], [zprof] */
    /* Facts of the build, from which a reader tells whose line a cost belongs to. */
    ECOPROF_FUNCTION_ISYSTEM = 8,        /* its source is in an -isystem folder */
    ECOPROF_FUNCTION_IMPLICIT = 16,      /* a special member that the compiler wrote */
    ECOPROF_FUNCTION_GIVES_MEMORY = 32,  /* it takes an integer and returns void * */
    ECOPROF_FUNCTION_GIVES_BYTES = 64,   /* named like an allocator, it gives char * or void * */
    ECOPROF_FUNCTION_GIVES_OBJECT = 128, /* named like an allocator, it gives anything else */
};

/* Two functions are the same only if every field is, so overloads, template instances and static
 * functions of one name stay apart. */
typedef struct {
    ecoprof_string name;         /* with scopes and template arguments, without parameters */
    ecoprof_string full_name;    /* with parameters too; 0 if that adds nothing */
    ecoprof_string linkage_name; /* mangled; 0 if unknown */
    ecoprof_string file;         /* where it is defined; 0 if unknown */
    uint32_t line;
    ecoprof_id module;
    uint32_t flags;
} ecoprof_function;

/* A place in a function: the call of the next frame or, in a leaf, the instruction measured. */
typedef struct {
    ecoprof_id function;
    ecoprof_string file; /* 0 if unknown, as are line and column */
    uint32_t line, column;
    uint32_t inlined; /* 1 if the function was inlined into its caller */
    uint32_t address; /* as linked, where `zprof symbolize` may yet find a line; otherwise 0 */
} ecoprof_frame;

/* A node of the prefix tree of stacks. Its parent, the caller's stack, has a lower id. */
typedef struct {
    ecoprof_id parent;
    ecoprof_id frame;
} ecoprof_stack;

typedef struct {
    ecoprof_string name;
    uint32_t tid;
    uint32_t thread_count; /* above 1 if the entry stands for many threads */
} ecoprof_thread;

typedef struct {
    ecoprof_string file;
    uint32_t line;
    ecoprof_string text; /* whole, with its indentation and without its newline */
} ecoprof_source_line;

typedef struct {
    ecoprof_string text;
} ecoprof_warning;

/* Tables hold all measurements. What was not recorded has no table or no column, which is how it
 * differs from zero. A column's kind says what its values refer to, and the reader checks them. */

typedef enum {
    ECOPROF_AMOUNT, /* a number that may be summed; every other kind is part of the row's key */
    ECOPROF_NUMBER,
    ECOPROF_STRING,
    ECOPROF_MODULE,
    ECOPROF_FUNCTION,
    ECOPROF_FRAME,
    ECOPROF_STACK,
    ECOPROF_THREAD,
    ECOPROF_KIND_COUNT,
} ecoprof_kind;

typedef struct {
    const char *name;
    ecoprof_kind kind;
    int64_t *values; /* one for each row */
} ecoprof_column;

typedef struct {
    const char *name;
    size_t row_count, column_count;
    ecoprof_column columns[ECOPROF_MAX_COLUMNS];
} ecoprof_table;

/* The tables that zprof's reports know. Each has the key "stack", and may have "thread", "route"
 * (a string) and "type" (a string). Their amounts are self costs of the stack:
 *
 *   samples  samples, cpu_ns
 *   heap     allocs (reallocations included), reallocs, frees, alloc_bytes, temp_allocs,
 *            live_blocks, live_bytes, peak_bytes
 *   calls    calls, self_ns (absent if calls were only counted)
 *   copies   copies (of both kinds), constructor_copies, copy_bytes
 *   waits    wait_ns
 *   leaks    leaked_bytes, leaked_blocks (in the last heap snapshot)
 *
 * The facts they know: "peak_bytes" (the whole heap's), "tasks" (threads created), "jobs",
 * "messages", "queries" and "requests". */

typedef struct {
    ecoprof_string name;
    int64_t value;
} ecoprof_fact;

typedef struct {
    uint32_t uid; /* from 1, in the order taken */
    ecoprof_string title;
    bool is_at_exit;
    uint64_t time_ns;            /* since the start of the run */
    uint64_t pause_ns;           /* how long it stopped the program */
    struct ecoprof_graph *graph; /* see ecoprof_heap_open */
} ecoprof_snapshot;

#define ECOPROF_LIST(type)                                                                         \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef struct {
    ecoprof_run run;
    ECOPROF_LIST(const char *) strings; /* the texts never move */
    ECOPROF_LIST(ecoprof_module) modules;
    ECOPROF_LIST(ecoprof_function) functions;
    ECOPROF_LIST(ecoprof_frame) frames;
    ECOPROF_LIST(ecoprof_stack) stacks;
    ECOPROF_LIST(ecoprof_thread) threads; /* in order of creation: 1 is the main thread */
    ECOPROF_LIST(ecoprof_source_line) source_lines;
    ECOPROF_LIST(ecoprof_warning) warnings;
    /* These have no empty entry 0. */
    ECOPROF_LIST(ecoprof_fact) facts;
    ECOPROF_LIST(ecoprof_table *) tables;
    ECOPROF_LIST(ecoprof_snapshot) snapshots;
    /* One that zprof took by itself near the largest heap. Its uid is 0; without one, so is all. */
    ecoprof_snapshot peak_snapshot;
} ecoprof;

/* The index of `peak_snapshot`, for ecoprof_heap_open. */
#define ECOPROF_PEAK_SNAPSHOT (SIZE_MAX / 2)

/* Files */

/* Returns the profile in `path`, which may be gzipped, or NULL with `error` filled. */
ecoprof *ecoprof_read(const char *path, ecoprof_error *error);
/* The same for a file's bytes, not gzipped. `name` is for messages. */
ecoprof *ecoprof_decode(const void *bytes, size_t size, const char *name, ecoprof_error *error);

/* Reads only what starts the file, and so checks no more than that. `run->program` is left 0. */
bool ecoprof_read_run(const char *path, ecoprof_run *run);

/* Replaces `path` in one step, so a failure leaves an earlier file as it was. */
bool ecoprof_write(const ecoprof *profile, const char *path, ecoprof_error *error);
/* Returns the file's bytes, which the caller frees. */
void *ecoprof_encode(const ecoprof *profile, size_t *size);

void ecoprof_free(ecoprof *profile);

/* Looking things up */

static inline const char *ecoprof_text(const ecoprof *profile, ecoprof_string string) {
    return profile->strings.items[string];
}

/* Each returns NULL if there is none. A column is found only if it has that kind, and its values
 * are never NULL, even in a table with no rows. `table` may be NULL. */
const ecoprof_table *ecoprof_find_table(const ecoprof *profile, const char *name);
const int64_t *ecoprof_find_column(const ecoprof_table *table, const char *name, ecoprof_kind kind);
const int64_t *ecoprof_find_fact(const ecoprof *profile, const char *name);
const char *ecoprof_find_source(const ecoprof *profile, ecoprof_string file, uint32_t line);

/* Heap snapshots. Each is a graph: the root points to variables, stacks and registers, and those
 * and the heap's blocks point to blocks. The root also holds every direct leak, through one node.
 *
 *   ecoprof_heap *heap = ecoprof_heap_open(profile, profile->snapshots.count - 1, &error);
 *   for (size_t i = 0; ecoprof_heap_child(heap, ecoprof_heap_root(heap), i, &edge); i++) ...
 *
 * A call that returns bool fails for a wrong id or index. Texts belong to the profile. */

typedef uint32_t ecoprof_node_id; /* the blocks come first, from 0 and in order of address */
#define ECOPROF_NO_NODE UINT32_MAX

typedef enum {
    ECOPROF_NODE_BLOCK,
    ECOPROF_NODE_ROOT,
    ECOPROF_NODE_GLOBAL,
    ECOPROF_NODE_THREAD_LOCAL,
    ECOPROF_NODE_STACK,
    ECOPROF_NODE_REGISTERS,
    ECOPROF_NODE_MAPPING, /* memory from mmap */
    ECOPROF_NODE_LEAKS,
    ECOPROF_NODE_KIND_COUNT,
} ecoprof_node_kind;

typedef enum {
    ECOPROF_REACHABLE,
    ECOPROF_RUNTIME, /* a buffer that libc, the C++ library or the loader keeps for itself */
    ECOPROF_LEAKED,
    ECOPROF_LEAKED_INDIRECTLY, /* only other leaks point to it; in a cycle, all blocks but one */
    ECOPROF_SUPPRESSED,
    ECOPROF_STATE_COUNT,
} ecoprof_node_state;

typedef struct {
    ecoprof_node_id id;
    ecoprof_node_kind kind;
    ecoprof_node_state state;
    uint64_t address;
    const char *type; /* "" if unknown */
    const char *name; /* a block's is the function that allocated it */
    ecoprof_id stack; /* that allocated it */
    ecoprof_id thread;
    uint64_t size_bytes;     /* 0 for all but blocks */
    uint64_t retained_bytes; /* its own size, and that of all that only it keeps alive */
    ecoprof_node_id dominator;
    ecoprof_node_id parent; /* the node before it on a shortest path from the root */
    size_t child_count;
} ecoprof_node;

typedef struct {
    ecoprof_node_id from, to;
    const char *field; /* "next", "items[]", or "+16" without a type; "" for a plain pointer */
    bool is_weak;      /* from a leak to a block that is none; it retains nothing */
} ecoprof_edge;

typedef struct ecoprof_heap ecoprof_heap;

/* Works out the dominators of snapshot `index`, or returns NULL. Close it before the profile. */
ecoprof_heap *ecoprof_heap_open(const ecoprof *profile, size_t index, ecoprof_error *error);
void ecoprof_heap_close(ecoprof_heap *heap);

size_t ecoprof_heap_node_count(const ecoprof_heap *heap);
ecoprof_node_id ecoprof_heap_root(const ecoprof_heap *heap);
/* The block that holds `address`, or ECOPROF_NO_NODE. */
ecoprof_node_id ecoprof_heap_find(const ecoprof_heap *heap, uint64_t address);
bool ecoprof_heap_node(const ecoprof_heap *heap, ecoprof_node_id id, ecoprof_node *node);
bool ecoprof_heap_child(const ecoprof_heap *heap, ecoprof_node_id id, size_t index,
                        ecoprof_edge *edge);
/* The first call of either indexes the retainers. A wrong id has none. */
size_t ecoprof_heap_retainer_count(ecoprof_heap *heap, ecoprof_node_id id);
bool ecoprof_heap_retainer(ecoprof_heap *heap, ecoprof_node_id id, size_t index,
                           ecoprof_edge *edge);

/* Building. Adding what is there already returns the old id; only threads are always new. Every
 * call copies its arguments, and may move the items of its list. */

ecoprof *ecoprof_create(void);

ecoprof_string ecoprof_add_string(ecoprof *profile, const char *text); /* NULL gives 0 */
ecoprof_string ecoprof_add_bytes(ecoprof *profile, const char *text, size_t length);
ecoprof_id ecoprof_add_module(ecoprof *profile, ecoprof_module module);
ecoprof_id ecoprof_add_function(ecoprof *profile, ecoprof_function function);
ecoprof_id ecoprof_add_frame(ecoprof *profile, ecoprof_frame frame);
ecoprof_id ecoprof_add_stack(ecoprof *profile, ecoprof_id parent, ecoprof_id frame);
ecoprof_id ecoprof_add_thread(ecoprof *profile, ecoprof_thread thread);
/* The first text given for a line stays. */
void ecoprof_add_source_line(ecoprof *profile, ecoprof_source_line line);
/* Something that makes the numbers less trustworthy, and what to do about it. */
void ecoprof_add_warning(ecoprof *profile, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The warnings after it move down. */
void ecoprof_remove_warning(ecoprof *profile, ecoprof_id id);
void ecoprof_set_fact(ecoprof *profile, const char *name, int64_t value);

/* Adds an empty table, which never moves. Only the names and kinds of `columns` are used. No other
 * table, and no list above, may have the name. */
ecoprof_table *ecoprof_add_table(ecoprof *profile, const char *name, const ecoprof_column *columns,
                                 size_t column_count);
/* Appends a row: one value for each column. */
void ecoprof_add_row(ecoprof_table *table, const int64_t *values);
/* Adds the amounts to the row that has the same key, appending one if there is none. Returns the
 * row's position. */
size_t ecoprof_sum_row(ecoprof_table *table, const int64_t *values);

#ifdef __cplusplus
}
#endif

#endif

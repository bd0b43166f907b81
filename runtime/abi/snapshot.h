/* A heap snapshot, as the agent leaves it: a record in the recording, and a file beside that.
 *
 *   header | blocks | pointers | roots
 *
 * A copy of the process writes the file, and holds an exclusive flock on it until it is done. The
 * file says where pointers are and which block each leads to; it holds none of the program's data.
 * A reader must check every count and index. */
#ifndef ZP_ABI_SNAPSHOT_H
#define ZP_ABI_SNAPSHOT_H

#include "recording.h"

#define ZP_SNAPSHOT_MAGIC "zprofsn1"

/* The file is <recording>.<uid>.snapshot, or has that base name in the spare folder if the process
 * may no longer write beside its recording. */
#define ZP_SNAPSHOT_SUFFIX ".snapshot"
#define ZP_SNAPSHOT_SPARE_FOLDER "/tmp"

/* X(id, what went wrong, what to do about it). */
#define ZP_SNAPSHOT_FAULTS(X)                                                                      \
    X(NONE, "", "")                                                                                \
    X(UNFINISHED, "its scan was killed", "if memory ran out, free some and take it again")         \
    X(FILE, "its file could not be written", "make room or raise the limit, or set ZPROF_OUTPUT")  \
    X(COPY, "the process could not be copied", "free some memory, or raise ulimit -u")             \
    X(MEMORY, "there was no memory for its scan", "free some, or raise ulimit -v")                 \
    X(PROC, "/proc could not be read", "mount it, and leave a descriptor free")                    \
    X(THREAD, "a thread would not stop", "it must not run with SIGURG blocked")                    \
    X(TOO_LARGE, "the heap has too many blocks or pointers", "profile a smaller run")

#define ZP_SNAPSHOT_FAULT_ID(id, cause, remedy) ZP_SNAPSHOT_FAULT_##id,
typedef enum { ZP_SNAPSHOT_FAULTS(ZP_SNAPSHOT_FAULT_ID) ZP_SNAPSHOT_FAULT_COUNT } zp_snapshot_fault;

typedef struct {
    uint32_t fault;
    uint32_t detail; /* an errno, or for ZP_SNAPSHOT_FAULT_THREAD a thread's id; or 0 */
} zp_snapshot_outcome;

enum {
    ZP_SNAPSHOT_AT_EXIT = 1,
    ZP_SNAPSHOT_DELETED = 2,
    ZP_SNAPSHOT_MID_RESIZE = 4, /* only from older agents: a block in realloc is missing */
    ZP_SNAPSHOT_DETACHED = 8,   /* the copy has let go of the program's files */
    ZP_SNAPSHOT_HAS_RINGS = 16, /* of io_uring or AIO, whose pending requests cannot be read */
    ZP_SNAPSHOT_AT_PEAK = 32,   /* the agent took it as the heap grew; only the latest matters */
};

/* Those at a peak have uids of their own, from here on. */
#define ZP_FIRST_PEAK_UID 1000000

#define ZP_SNAPSHOT_TITLE_BYTES 128

typedef struct {
    zp_record record;
    uint32_t uid;
    _Atomic uint32_t flags;
    zp_snapshot_outcome outcome; /* with no fault here, the file may still tell of one */
    uint64_t monotonic_ns, pause_ns;
    char title[ZP_SNAPSHOT_TITLE_BYTES]; /* ends with NUL */
} zp_snapshot_record;

typedef struct {
    char magic[8];
    uint64_t start_unix_ns; /* the recording's */
    zp_snapshot_outcome outcome;
    uint64_t block_count, pointer_count, root_count;
    uint64_t live_bytes;
    uint64_t protected_bytes; /* of blocks that could not be read */
} zp_snapshot_header;

/* In order of address. */
typedef struct {
    uint64_t address;
    uint64_t cell : 21, size_bytes : 43;
} zp_snapshot_block;

/* Pointers come in the order of their sources: each block, and then each root. Two values of
 * `block` mark entries that are no pointers. */
#define ZP_POINTER_SOURCE UINT32_MAX       /* `word` is the source of those that follow */
#define ZP_POINTER_INSIDE (UINT32_MAX - 1) /* the next leads `word` bytes into its block */
#define ZP_SNAPSHOT_COUNT_LIMIT (UINT32_MAX / 2)

typedef struct {
    uint32_t block;
    uint32_t word; /* where it lies, in 8-byte words from the start of its source */
} zp_snapshot_pointer;

typedef enum {
    ZP_ROOT_GLOBALS,
    ZP_ROOT_EXECUTABLE_TLS,
    ZP_ROOT_LIBRARY_TLS, /* with the C library's descriptor of the thread */
    ZP_ROOT_STACK,
    ZP_ROOT_REGISTERS,
    ZP_ROOT_MAPPING,
    ZP_ROOT_UNTRACKED_HEAP, /* it may hold blocks that were never counted, such as a parent's */
    ZP_ROOT_RESIZED,        /* where the contents of a block in realloc may be */
    ZP_ROOT_KERNEL,         /* pointers that the kernel keeps for the program */
    ZP_ROOT_KIND_COUNT,
} zp_root_kind;

#define ZP_NO_THREAD UINT32_MAX

typedef struct {
    uint32_t kind;
    uint32_t module; /* a zp_module_record's id, or 0 */
    uint32_t thread; /* an index of the thread table, or ZP_NO_THREAD */
    uint32_t tid;
    uint64_t address, size_bytes;
    uint64_t linked_address; /* in the module, or in its TLS block */
} zp_snapshot_root;

#endif

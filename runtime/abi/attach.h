/* How `zprof attach` speaks to an agent that it has loaded into a running process.
 *
 * It stops one thread, puts a request on its stack and has it call
 * `void ZP_ATTACH_FUNCTION(zp_attach_request *)` with every signal blocked. The call returns into a
 * signal frame, so the thread restores itself if zprof dies meanwhile. Before it returns it sends
 * itself the control signal, at which a living zprof takes over.
 *
 *   START, WAKE..., UNBLOCK...  ->  recording  ->  DETACH  ->  RELEASE  ->  START again */
#ifndef ZP_ABI_ATTACH_H
#define ZP_ABI_ATTACH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ZP_ATTACH_FUNCTION "zprof_attach_run"
#define ZP_ATTACH_VERSION 1
/* An agent whose file name starts like this does nothing until it gets a request. */
#define ZP_ATTACH_FILE_PREFIX "libzprof-attached-"
/* The agent detaches by itself when the header's heartbeat has not changed for this long. */
#define ZP_ATTACH_PATIENCE_MS 3000
#define ZP_ATTACH_THREAD_LIMIT 1024
/* zprof leaves this in a spare register of a thread whose system call it has interrupted. A tick of
 * the agent's clocks may come before the kernel has restarted that call, and then has to. */
#define ZP_ATTACH_INTERRUPTION_MARK UINT64_C(0x7a70726f66617474)

typedef enum {
    /* Opens a recording and diverts the program's calls. It may call malloc and the loader. */
    ZP_ATTACH_START = 1,
    ZP_ATTACH_WAKE,    /* each of `tids` joins the recording when it next uses the CPU */
    ZP_ATTACH_UNBLOCK, /* the calling thread joins, though the program has SIGURG blocked there */
    ZP_ATTACH_DETACH,  /* ends the recording and restores the calls; it takes the loader's lock */
    ZP_ATTACH_RELEASE, /* frees all; every thread must have been seen outside the agent since */
} zp_attach_command;

typedef struct {
    uint32_t version, command;
    int32_t error;         /* the result: 0 or an errno, EAGAIN for a bad moment */
    uint64_t mask_address; /* of the signal mask that the thread will have afterwards */
    union {
        /* For START: variables as in abi/launch.h, each ending with NUL, up to an empty one. The
         * agent replaces them with the recording's path. */
        char text[8192];
        uint32_t tids[ZP_ATTACH_THREAD_LIMIT + 1]; /* as the process sees them, up to a 0 */
    };
} zp_attach_request;

/* glibc keeps signal 32 for itself, and lets no program block it. So a mask that has it is one of
 * libc's or zprof's own, which will be replaced in a moment. */
static inline bool zp_mask_is_transient(uint64_t mask) {
    return mask >> 31 & 1;
}

#define ZP_DESCRIPTOR_WORDS 256

/* The lowest usable address of the stack of a thread that glibc created, or 0 for the first thread.
 * `words` is the start of its descriptor, which is at the address `descriptor`. The layout is
 * private, but somewhere it has the stack's start, its size and its guard's size, and the
 * descriptor lies at the top of that stack, on some processors below the thread's TLS. */
static inline uint64_t zp_descriptor_stack_low(const uint64_t words[ZP_DESCRIPTOR_WORDS],
                                               uint64_t descriptor) {
    const uint64_t least_above = ZP_DESCRIPTOR_WORDS * sizeof *words, least_bytes = 8192;
    for (size_t i = 0; i + 2 < ZP_DESCRIPTOR_WORDS; i++) {
        uint64_t start = words[i], size_bytes = words[i + 1], guard_bytes = words[i + 2];
        uint64_t above = start + size_bytes - descriptor;
        /* Pointers pass the other tests, but are not all whole pages, as a stack of glibc's is. */
        if (above > least_bytes && (start | size_bytes | guard_bytes) % 4096) continue;
        if (size_bytes < start && size_bytes > least_bytes && guard_bytes < size_bytes &&
            above >= least_above && above < size_bytes - guard_bytes)
            return start + guard_bytes;
    }
    return 0;
}

#endif

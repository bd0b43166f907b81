/* Commands to a running process, through a mailbox in its recording's header.
 *
 *   sender                                   agent
 *   locks the file (fcntl, not flock)
 *   fills the request, sets is_pending
 *   queues SIGURG with the tag  ---------->  clears is_pending, copies the request, carries it out
 *   waits for its serial        <----------  sets result, and then answered_serial
 *
 * Whoever may write the file and signal the process may control it. The signal may merge with a
 * sample's, so the sender repeats it while the request is pending. It withdraws the request by
 * clearing is_pending. */
#ifndef ZP_ABI_CONTROL_H
#define ZP_ABI_CONTROL_H

#include <stdint.h>

/* The si_value of the signal, whose code is SI_QUEUE. It is no valid address. With no request
 * pending, the signal only makes a forked child open its recording. */
#define ZP_CONTROL_TAG UINT64_C(0x7a70726f6663746c)

/* `int f(const zp_control_thread *threads, size_t count)`, which a debugger calls in place of the
 * signal. It lists the threads that it has stopped, the caller too, and a snapshot needs none of
 * those to run. It returns 1 if there was a request, and otherwise 0. */
#define ZP_CONTROL_FUNCTION "zprof_control_run"

typedef struct {
    uint64_t tid, sp, tp;
    /* The other general ones, and the vector ones. A processor that has fewer leaves zeros. */
    uint64_t registers[31 + 32 * 2];
} zp_control_thread;

typedef enum {
    ZP_CONTROL_START = 1,
    ZP_CONTROL_STOP,
    ZP_CONTROL_SNAPSHOT, /* the result is its uid */
    ZP_CONTROL_DELETE_SNAPSHOT,
    ZP_CONTROL_EXACT, /* these two only for a process that was started in light mode */
    ZP_CONTROL_LIGHT,
} zp_control_command;

typedef struct {
    uint32_t serial, command;
    uint32_t uid;
    char title[128];
} zp_control_request;

typedef struct {
    zp_control_request request;
    _Atomic uint8_t is_pending;
    _Atomic uint32_t result; /* 0 for a failure, or for a request that made no sense */
    _Atomic uint32_t answered_serial;
} zp_control_mailbox;

#endif

/* Stops one thread with ptrace and has it call a function, while most others run on.
 *
 * zprof may be killed between any two of its system calls, and the kernel then lets the thread go.
 * So each step leaves a state from which the thread finds its own way back: the call returns into a
 * signal frame that holds all its registers and its mask. A living zprof steps in before that
 * return, because it alone can keep what is left of a timeout. */
#ifndef ZP_WRITER_ATTACH_TRACEE_H
#define ZP_WRITER_ATTACH_TRACEE_H

#include "writer/attach/image.h"
#include "writer/attach/processor.h"
#include "writer/process/tasks.h"

typedef struct {
    pid_t tid;
    const zp_image *image;
    uint64_t mask;
    zp_registers registers;
    bool is_lost; /* a call did not come back */
} zp_tracee;

typedef void zp_visitor(zp_tracee *tracee, void *context);

/* Stops the bystanders and the thread, calls `visit` and lets them go. Returns 0, or an errno:
 * EPERM if ptrace is refused, ESRCH if the thread is gone, and EAGAIN if it did not stop as it
 * should. */
int zp_tracee_visit(pid_t tid, zp_tids bystanders, const zp_image *image, zp_visitor *visit,
                    void *context);

typedef struct {
    uint64_t function, signal_return;
    void *data; /* copied to the stack and back, and its address there is the first argument */
    size_t data_bytes;
    uint64_t second_argument;
    bool is_request; /* `data` is a zp_attach_request, so the agent will say when it is done */
} zp_remote_call;

/* The stack that a call takes before its function begins. */
size_t zp_remote_call_bytes(const zp_tracee *tracee, const zp_remote_call *call);

/* Returns false if it could not be made, or has not returned after some seconds. */
bool zp_tracee_call(zp_tracee *tracee, const zp_remote_call *call);

#endif

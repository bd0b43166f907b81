#include "writer/attach/tracee.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi/attach.h"
#include "abi/control.h"
#include "system/clocks.h"
#include "writer/attach/system_calls.h"
#include "writer/attach/threads.h"

enum {
    STOP_PATIENCE_MS = 500,
    CALL_PATIENCE_MS = 10000,
    TRACER_END_US = 20,
    /* What a wait reports. Any other value is a signal that is about to be delivered. */
    NO_STOP = 0,
    INTERRUPT_STOP = SIGTRAP | PTRACE_EVENT_STOP << 8,
    SYSTEM_CALL_STOP = SIGTRAP | 0x80,
};

/* The stop is only looked at. If zprof dies now, the kernel still knows the signal that is due. */
static int await_stop(pid_t tid, int64_t deadline_ms) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    for (;; sigtimedwait(&children, NULL, &(struct timespec){.tv_nsec = 1000000})) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)tid, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
            return NO_STOP;
        if (info.si_pid) return info.si_code == CLD_TRAPPED ? info.si_status : NO_STOP;
        if (zp_time_ms(CLOCK_MONOTONIC) > deadline_ms) return NO_STOP;
    }
}

static bool set_mask(const zp_tracee *tracee, uint64_t mask) {
    return ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof mask, &mask) == 0;
}

/* A stop makes epoll_wait and a few others fail, though no handler has run. */
static bool undo_interruption(zp_tracee *tracee) {
    long call = tracee->registers.position.call, result = tracee->registers.position.result;
    if (result == -EINTR && call != SYS_close && call != SYS_connect)
        result = ZP_RESTART_UNLESS_HANDLED;
    if (call < 0 || !zp_result_restarts(result)) return true;
    zp_registers_mark_interruption(&tracee->registers, result);
    return zp_registers_write_general(tracee->tid, &tracee->registers.general);
}

/* A signal may stop the thread before the interrupt does, and its call has to go on as well. */
static int await_first_stop(zp_tracee *tracee, const zp_sleep *before, int64_t deadline_ms) {
    int stop = await_stop(tracee->tid, deadline_ms);
    if (stop == NO_STOP || !zp_registers_read(tracee->tid, before, &tracee->registers))
        return NO_STOP;
    return undo_interruption(tracee) ? stop : NO_STOP;
}

static bool seize(pid_t tid) {
    return ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD) == 0;
}

/* All are seized before any stops and has its signals go to another. The first thread, which gets
 * most signals, is last. One that has left its wait may hold a lock, and is let go. */
static size_t stop_bystanders(zp_tids tids, const zp_image *image) {
    const zp_image_binary *loader = zp_image_binary_named(image, "ld-linux");
    zp_sleep *before = zp_allocate(tids.count + 1, sizeof *before);
    for (size_t i = 0; i < tids.count; i++) before[i] = zp_sleep_of(tids.items[i]);
    for (size_t i = tids.count; i--;)
        if (!seize(tids.items[i])) tids.items[i] = 0;
    for (size_t i = tids.count; i--;)
        if (tids.items[i]) ptrace(PTRACE_INTERRUPT, tids.items[i], 0, 0);
    int64_t deadline_ms = zp_time_ms(CLOCK_MONOTONIC) + STOP_PATIENCE_MS;
    size_t held_count = 0;
    zp_tracee bystander;
    for (size_t i = tids.count; i--;) {
        bystander.tid = tids.items[i];
        int stop = bystander.tid ? await_first_stop(&bystander, &before[i], deadline_ms) : NO_STOP;
        if (stop == NO_STOP) continue;
        if (zp_call_may_be_fragile(zp_registers_nearest_call(&bystander.registers)) &&
            !(loader && zp_span_holds(loader->code, bystander.registers.position.pc)))
            held_count++;
        else
            ptrace(PTRACE_DETACH, bystander.tid, 0, stop < NSIG ? stop : 0);
    }
    free(before);
    return held_count;
}

/* Left to repeat its call, the thread would start a timeout over, and would handle a signal that
 * has come meanwhile without the call's noticing. So it is taken into the call first. Returns false
 * if it has stopped for a signal instead, which it must then get. */
static bool enter_repeated_call(const zp_tracee *tracee) {
    const zp_position *position = &tracee->registers.position;
    if (position->repeated_call < 0) return true;
    pid_t tid = tracee->tid;
    zp_thread_view view = zp_thread_view_of(tid);
    uint64_t ignored = tracee->mask | UINT64_C(1) << (SIGURG - 1);
    bool is_signal_due = view.pending_signals & view.handled_signals & ~ignored;
    if (!is_signal_due && position->repeated_call == position->call) return true;
    if (is_signal_due) set_mask(tracee, UINT64_MAX);
    bool has_entered =
        ptrace(PTRACE_SYSCALL, tid, 0, 0) == 0 &&
        await_stop(tid, zp_time_ms(CLOCK_MONOTONIC) + CALL_PATIENCE_MS) == SYSTEM_CALL_STOP;
    if (is_signal_due) set_mask(tracee, tracee->mask);
    if (has_entered) zp_registers_write_call(tid, position->repeated_call);
    return has_entered;
}

typedef struct {
    zp_tracee tracee;
    zp_tids bystanders;
    zp_visitor *visit;
    void *context;
    int error;
    pid_t tracer;
} visit_plan;

/* It runs in a thread of its own, whose end lets all go at once, in whatever state they are. One
 * by one, the first to go could be woken by a signal for another. */
static void *trace(void *context) {
    visit_plan *plan = context;
    zp_tracee *tracee = &plan->tracee;
    pid_t tid = tracee->tid;
    plan->tracer = gettid();
    size_t held_count = stop_bystanders(plan->bystanders, tracee->image);
    zp_sleep before = zp_sleep_of(tid);
    if (!seize(tid) || ptrace(PTRACE_INTERRUPT, tid, 0, 0) != 0) {
        plan->error = errno;
        return NULL;
    }
    if (await_first_stop(tracee, &before, zp_time_ms(CLOCK_MONOTONIC) + STOP_PATIENCE_MS) !=
            INTERRUPT_STOP ||
        ptrace(PTRACE_GETSIGMASK, tid, sizeof tracee->mask, &tracee->mask) != 0)
        return NULL;
    plan->error = 0;
    plan->visit(tracee, plan->context);
    if (tracee->is_lost || !enter_repeated_call(tracee)) return NULL;
    /* Either way the signal with which the agent called back is dropped. */
    if (held_count)
        waitid(P_PID, (id_t)tid, &(siginfo_t){0}, WSTOPPED | WNOHANG | __WALL);
    else
        ptrace(PTRACE_DETACH, tid, 0, 0);
    return NULL;
}

int zp_tracee_visit(pid_t tid, zp_tids bystanders, const zp_image *image, zp_visitor *visit,
                    void *context) {
    visit_plan plan = {{.tid = tid, .image = image}, bystanders, visit, context, EAGAIN, 0};
    pthread_t tracer;
    if (pthread_create(&tracer, NULL, trace, &plan) != 0) return plan.error;
    pthread_join(tracer, NULL);
    /* The join returns before the kernel has let them go. */
    while (bystanders.count && tgkill(getpid(), plan.tracer, 0) == 0) usleep(TRACER_END_US);
    return plan.error;
}

/* Its stop is at the entry of the system call, where registers cannot be put back. So the call is
 * put off, and the thread is stopped again just before it. */
static bool catch_signal_return(const zp_tracee *tracee, const zp_remote_call *call,
                                const zp_call_frame *frame, int64_t deadline_ms) {
    pid_t tid = tracee->tid;
    struct __ptrace_syscall_info info = {0};
    while (info.op != PTRACE_SYSCALL_INFO_ENTRY || info.entry.nr != SYS_rt_sigreturn)
        if (ptrace(PTRACE_SYSCALL, tid, 0, 0) != 0 ||
            await_stop(tid, deadline_ms) != SYSTEM_CALL_STOP ||
            ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, &info) <= 0)
            return false;
    struct user_regs_struct before =
        zp_registers_at(&tracee->registers, call->signal_return, info.stack_pointer);
    return info.stack_pointer >= frame->start && zp_registers_write_general(tid, &before) &&
           ptrace(PTRACE_INTERRUPT, tid, 0, 0) == 0 && ptrace(PTRACE_CONT, tid, 0, 0) == 0 &&
           await_stop(tid, deadline_ms) == INTERRUPT_STOP;
}

/* The agent makes too many system calls to stop at each. Its signal may have merged with another,
 * which is then sent again if it was the program's. */
static bool catch_call_back(const zp_tracee *tracee, int64_t deadline_ms, bool *is_signal_owed) {
    siginfo_t info;
    if (ptrace(PTRACE_CONT, tracee->tid, 0, 0) != 0 ||
        await_stop(tracee->tid, deadline_ms) != SIGURG ||
        ptrace(PTRACE_GETSIGINFO, tracee->tid, 0, &info) != 0)
        return false;
    *is_signal_owed = info.si_code != SI_TIMER && info.si_code != POLL_IN &&
                      (uintptr_t)info.si_ptr != ZP_CONTROL_TAG;
    return true;
}

size_t zp_remote_call_bytes(const zp_tracee *tracee, const zp_remote_call *call) {
    return call->data_bytes + tracee->registers.vector_bytes + 1024;
}

/* The registers change before the mask does, and back after it, so the frame covers every state. */
static bool run_call(zp_tracee *tracee, const zp_remote_call *call, const zp_call_frame *frame,
                     uint64_t data_at) {
    int64_t deadline_ms = zp_time_ms(CLOCK_MONOTONIC) + CALL_PATIENCE_MS;
    const zp_image *image = tracee->image;
    if (!zp_image_write(image, data_at, call->data, call->data_bytes) ||
        !zp_image_write(image, frame->start, frame->bytes, frame->size_bytes) ||
        !zp_registers_write_general(tracee->tid, &frame->entry))
        return false;
    bool is_signal_owed = false;
    tracee->is_lost =
        !set_mask(tracee, UINT64_MAX) ||
        !(call->is_request ? catch_call_back(tracee, deadline_ms, &is_signal_owed)
                           : catch_signal_return(tracee, call, frame, deadline_ms)) ||
        !zp_image_read(image, data_at, call->data, call->data_bytes) ||
        !zp_image_read(image, frame->mask_address, &tracee->mask, sizeof tracee->mask) ||
        !zp_registers_write_vector(tracee->tid, &tracee->registers) ||
        !set_mask(tracee, tracee->mask) ||
        !zp_registers_write_general(tracee->tid, &tracee->registers.general);
    if (tracee->is_lost) return false;
    /* Or the frame might later be taken for a handler's. */
    zp_image_write(image, frame->telltale_address, &(uint64_t){0}, sizeof(uint64_t));
    if (is_signal_owed) syscall(SYS_tkill, tracee->tid, SIGURG);
    return true;
}

bool zp_tracee_call(zp_tracee *tracee, const zp_remote_call *call) {
    uint64_t data_at =
        (zp_registers_stack_end(&tracee->registers) - call->data_bytes) & ~UINT64_C(63);
    zp_call_plan plan = {.function = call->function,
                         .arguments = {data_at, call->second_argument},
                         .signal_return = call->signal_return,
                         .top = data_at,
                         .mask = tracee->mask};
    zp_image_read(tracee->image, tracee->registers.position.pc - sizeof plan.code_before,
                  plan.code_before, sizeof plan.code_before);
    zp_call_frame frame;
    zp_call_frame_build(&frame, &tracee->registers, &plan);
    if (call->is_request) ((zp_attach_request *)call->data)->mask_address = frame.mask_address;
    return !tracee->is_lost && run_call(tracee, call, &frame, data_at);
}

#include "trace/tasks.h"

#include "trace/requests.h"
#include "trace/spans.h"
#include "trace/waits.h"
#include "unwind/stack.h"

static ZP_THREAD_LOCAL zp_span task;

static zp_span task_of(const void *function) {
    return (zp_span){.category = ZP_SPAN_TASK,
                     .function = zp_path_of_address(ZP_PATH_ROOT, (uintptr_t)function)};
}

void zp_task_prepare(zp_thread *creator, zp_thread *created) {
    created->flow = zp_flow_start(creator);
    zp_requests_share(creator, created);
}

void zp_task_count(void *function) {
    zp_thread *creator = zp_thread_recording();
    if (!creator) return;
    zp_span counted = task_of(function);
    zp_span_open(creator, &counted);
}

void zp_task_begin(zp_thread *thread) {
    task = task_of(thread->start.function);
    task.flow = thread->flow;
    zp_span_enter(thread, &task);
}

void zp_task_end(zp_thread *thread) {
    zp_waits_end_thread(thread);
    zp_requests_suspend();
    if (task.function) zp_span_leave(thread, &task);
    task.function = 0;
}

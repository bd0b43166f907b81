#include "features/spans/tasks.h"

#include "core/unwind/stack.h"
#include "features/spans/spans.h"

static zp_thread_part part;

static zp_span *own_task(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

bool zp_tasks_start(void) {
    return zp_thread_add_part(&part, sizeof(zp_span));
}

void zp_task_enrol(zp_thread *thread) {
    *own_task(thread) = (zp_span){0};
}

static zp_span task_of(const void *function) {
    return (zp_span){.category = ZP_SPAN_TASK,
                     .function = zp_path_of_address(ZP_PATH_ROOT, (uintptr_t)function)};
}

void zp_task_prepare(zp_thread *creator, zp_thread *created) {
    own_task(created)->flow = zp_flow_start(creator);
}

void zp_task_count(void *function) {
    zp_thread *creator = zp_thread_recording();
    if (!creator) return;
    zp_span counted = task_of(function);
    zp_span_open(creator, &counted);
}

void zp_task_begin(zp_thread *thread) {
    if (!thread->start.function) return;
    zp_span *task = own_task(thread);
    uint64_t flow = task->flow;
    *task = task_of(thread->start.function);
    task->flow = flow;
    zp_span_enter(thread, task);
}

void zp_task_end(zp_thread *thread) {
    zp_span *task = own_task(thread);
    if (task->function) zp_span_leave(thread, task);
    task->function = 0;
}

/* libuv's work queue. A job is a span on the worker, and it and its completion belong to the
 * request that queued it. */
#include "core/record/recording.h"
#include "core/unwind/stack.h"
#include "features/servers/requests.h"
#include "features/spans/spans.h"
#include "hooks/hook.h"
#include "hooks/shared/libraries.h"

#include <errno.h>

typedef struct uv_work uv_work;
typedef void work_function(uv_work *work);
typedef void completion_function(uv_work *work, int status);

/* The start of a uv_work_t in every libuv 1.x. What a job needs travels in the last four of its six
 * reserved words, so any number of jobs can be queued. */
struct uv_work {
    void *data;
    int type;
    void *reserved[2];
    struct {
        work_function *work;
        completion_function *complete;
        uint64_t flow;
        uint32_t pid;
        uint16_t route;
    } job;
    void *loop;
    work_function *work;
    completion_function *complete;
};
static_assert(offsetof(uv_work, loop) == 8 * sizeof(void *), "the job fits the reserved words");

/* Returns the route to go back to. */
static uint16_t take_up(zp_thread *thread, const uv_work *work) {
    zp_requests_suspend();
    return zp_route_set(thread, work->job.pid == zp_recording.header->pid ? work->job.route : 0);
}

static void put_down(zp_thread *thread, uint16_t outer_route) {
    zp_requests_suspend();
    zp_route_set(thread, outer_route);
}

static void run_work(uv_work *work) {
    work_function *function = work->work = work->job.work;
    zp_thread *thread = zp_thread_recording();
    if (!thread) {
        function(work);
        return;
    }
    zp_span job = {.category = ZP_SPAN_JOB,
                   .function = zp_path_of_address(ZP_PATH_ROOT, (uintptr_t)function),
                   .flow = work->job.flow};
    uint16_t outer_route = take_up(thread, work);
    zp_span_begin(thread, &job);
    function(work);
    zp_requests_suspend();
    zp_span_end(thread, &job);
    put_down(thread, outer_route);
}

/* The function may free the work, or queue it again. */
static void run_completion(uv_work *work, int status) {
    completion_function *function = work->complete = work->job.complete;
    work->work = work->job.work;
    zp_thread *thread = zp_thread_recording();
    uint16_t outer_route = thread ? take_up(thread, work) : 0;
    function(work, status);
    if (thread) put_down(thread, outer_route);
}

typedef int queue_function(void *loop, uv_work *work, work_function *function,
                           completion_function *complete);

ZP_REPLACE(int, uv_queue_work,
           (void *loop, uv_work *work, work_function *function, completion_function *complete)) {
    static const char *const names[] = {"uv_queue_work", "uv_version", NULL};
    ZP_FIND_LIBRARY(names);
    queue_function *queue = library->functions[0].address;
    unsigned (*version)(void) = library->functions[1].address;
    if (!queue) return -ENOSYS;
    zp_thread *thread = zp_thread_recording();
    if (!thread || !work || !function || !version || version() >> 16 != 1)
        return queue(loop, work, function, complete);
    work->job.work = function;
    work->job.complete = complete;
    work->job.flow = zp_flow_start(thread);
    work->job.pid = zp_recording.header->pid;
    work->job.route = thread->route;
    return queue(loop, work, run_work, complete ? run_completion : NULL);
}

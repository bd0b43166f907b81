/* libuv's jobs are counted by function, and they and their completions belong to the request that
 * queued them.
 * routes: plugin preload
 * cflags: -luv
 * env: UV_THREADPOOL_SIZE=2
 * expect: report()["subsystems"]["jobs"] == 1010 and report()["subsystems"]["tasks"] == 2
 * expect: row("spans", "resizes")["count"] == 10 and row("spans", "idles")["count"] == 1000
 * expect: "resizes 70\n" in view("--folded", "allocs", "--route", "thumbnail")
 * expect: "completes 20\n" in view("--folded", "allocs", "--route", "thumbnail")
 * expect: "idles" not in view("--folded", "allocs", "--route", "thumbnail")
 */
#include "loopback.h"

#include <uv.h>

static uv_work_t works[1000];

FRAME void resizes(uv_work_t *work) {
    REQUIRE(work->work_cb == resizes && work->data == works);
    CHURN(7, 10);
}

FRAME void completes(uv_work_t *work, int status) {
    REQUIRE(status == 0 && work->after_work_cb == completes);
    CHURN(2, 10);
}

FRAME void idles(uv_work_t *work) {
    (void)work;
    CHURN(1, 10);
}

int main(void) {
    uv_loop_t *loop = uv_default_loop();
    ends ends = connect_to_self();
    ASK(ends, GET("/thumbnail"));
    TIMES(10) works[i].data = works, uv_queue_work(loop, &works[i], resizes, completes);
    uv_run(loop, UV_RUN_DEFAULT);
    ANSWER(ends, OK);
    REQUIRE(uv_queue_work(loop, works, NULL, NULL) == UV_EINVAL);
    TIMES(1000) uv_queue_work(loop, &works[i], idles, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
}

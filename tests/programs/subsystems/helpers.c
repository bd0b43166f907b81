/* A thread that a request starts works for it, but not past its end; and a request goes on through
 * a wait for one other descriptor, though not through its event loop.
 * expect: sorted(view("--folded", "allocs", "--route", "report", "--focus", "^(helps|lingers|resumes|loops)$")
 *     .splitlines()) == ["helps 3", "main;resumes 5"]
 */
#include "loopback.h"

#include <poll.h>

static pthread_barrier_t step;

FRAME void lingers(void) { CHURN(4, 10); }

FRAME void *helps(void *unused) {
    CHURN(3, 10);
    pthread_barrier_wait(&step), pthread_barrier_wait(&step);
    lingers();
    return unused;
}

FRAME void resumes(int other_fd) {
    poll(&(struct pollfd){other_fd, POLLIN, 0}, 1, 0);
    CHURN(5, 10);
}

FRAME void loops(ends ends) {
    poll((struct pollfd[]){{ends.client, POLLIN, 0}, {ends.server, POLLIN, 0}}, 2, 0);
    CHURN(6, 10);
    REQUIRE(poll(KEEP((struct pollfd *)8), 1, 0) == -1 && errno == EFAULT);
}

int main(void) {
    pthread_t helper;
    pthread_barrier_init(&step, NULL, 2);
    ends ends = connect_to_self();
    ASK(ends, GET("/report"));
    pthread_create(&helper, NULL, helps, NULL);
    pthread_barrier_wait(&step);
    resumes(ends.client), loops(ends);
    ANSWER(ends, OK);
    pthread_barrier_wait(&step), pthread_join(helper, NULL);
}

/* zprof's own helper at exit is invisible to a program that handles or ignores SIGCHLD.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "work") == 100
 * expect: [child.report()["complete"] for child in children()] == [True]
 */
#include "case.h"

static void on_child(int number) { _exit(number); }

FRAME void work(void) { CHURN(100, 8); }

int main(void) {
    if (fork() == 0) signal(SIGCHLD, SIG_IGN), work(), exit(0);
    REAP();
    signal(SIGCHLD, on_child), work();
}

/* A program that handles SIGURG and blocks it by name really has it blocked, and is told so.
 * routes: plugin
 * expect: warns("SIGURG was blocked")
 */
#include "case.h"

static void on_urgent(int number) { abort(); }

int main(void) {
    sigset_t urgent = {0};
    sigaddset(&urgent, SIGURG), signal(SIGURG, on_urgent), sigprocmask(SIG_BLOCK, &urgent, NULL);
    SPIN_MS(100);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
}

/* A child made behind the C library's back does not write to its parent's recording.
 * routes: plugin cc preload
 * expect: total("allocs", "in_parent") == 200
 * expect: total("allocs", "in_child") == 0
 * expect: [child.total("allocs", "in_child") for child in children()] == [300, 300]
 */
#include "case.h"
#include <sys/syscall.h>

FRAME void in_parent(void) { CHURN(100, 8); }

FRAME void in_child(void) { CHURN(300, 8); }

int main(void) {
    in_parent();
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) in_child(), exit(0);
    REAP();
    if (_Fork() == 0) in_child(), _exit(0);
    REAP();
    in_parent();
}

/* Time in a handler that blocks every signal cannot be sampled, and the report says so.
 * routes: plugin
 * expect: warns("SIGURG was blocked")
 */
#include "case.h"

FRAME void handles(int number) { SPIN_MS(30 * number); }

int main(void) {
    struct sigaction action = {.sa_handler = handles};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    SPIN_MS(10);
}

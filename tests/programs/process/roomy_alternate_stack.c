/* A handler is sampled on an alternate stack that has room, and its stack leads back to main.
 * routes: plugin preload
 * expect: near(total("time", "main", "handles"), 200_000, 0.25)
 * expect: total("allocs", "main", "handles") == 10
 */
#include "case.h"

static char stack[1 << 17];

FRAME void handles(int number) {
    CHURN(10, number);
    SPIN_MS(200);
}

int main(void) {
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handles, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    return *KEEP(stack) & 0;
}

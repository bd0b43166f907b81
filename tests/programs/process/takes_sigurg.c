/* A program that uses the sampling signal gets its own deliveries and no others.
 * routes: plugin cc preload
 * expect: near(total("time", "main", "spins"), 300_000)
 */
#include "case.h"
static volatile sig_atomic_t deliveries;

static void on_urgent(int number) { deliveries += number == SIGURG; }

FRAME void spins(void) { SPIN_MS(100); }

int main(void) {
    struct sigaction own = {.sa_handler = on_urgent}, previous;
    REQUIRE(sigaction(SIGURG, &own, &previous) == 0 && previous.sa_handler == SIG_DFL);
    spins();
    TIMES(5) raise(SIGURG);
    REQUIRE(deliveries == 5);
    REQUIRE(signal(SIGURG, SIG_IGN) == on_urgent);
    spins(), raise(SIGURG);
    REQUIRE(signal(SIGURG, SIG_DFL) == SIG_IGN);
    spins(), raise(SIGURG);
    REQUIRE(deliveries == 5);
}

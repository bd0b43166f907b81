/* A program that blocks every signal sees the mask that it set, and receives only its own.
 * routes: plugin cc preload
 * expect: near(total("time", "main", "spins"), 200_000)
 */
#include "case.h"
#include <sys/signalfd.h>

FRAME void spins(void) { SPIN_MS(100); }

int main(void) {
    sigset_t all, seen;
    sigfillset(&all), sigprocmask(SIG_BLOCK, &all, NULL);
    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &seen) == 0 && sigismember(&seen, SIGURG));
    spins(), raise(SIGUSR1);
    int number;
    REQUIRE(sigwait(&all, &number) == 0 && number == SIGUSR1);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    spins();
    struct signalfd_siginfo info;
    REQUIRE(read(fd, &info, sizeof info) == -1 && errno == EAGAIN);
}

/* However the program changes its mask, its own SIGURG arrives when it would without zprof.
 * routes: plugin cc preload
 * expect: near(total("time", "main", "spins_with_all_blocked"), 400_000)
 */
#include "bare_call.h"
#include "case.h"
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <ucontext.h>

static volatile sig_atomic_t deliveries;
static sigset_t all, none, urgent;

static void on_urgent(int number) { deliveries++; }

static void by_libc(int how, const sigset_t *set) { pthread_sigmask(how, set, NULL); }

static void by_syscall(int how, const sigset_t *set) {
    REQUIRE(syscall(SYS_rt_sigprocmask, how, set, NULL, 8) == 0);
}

static void by_assembly(int how, const sigset_t *set) {
    bare_call(SYS_rt_sigprocmask, how, (long)set, 0, 8);
}

static bool looks_blocked(void) {
    sigset_t now;
    sigprocmask(SIG_BLOCK, NULL, &now);
    return sigismember(&now, SIGURG);
}

#define ARRIVES(action)                                                                            \
    do {                                                                                           \
        int before = deliveries;                                                                   \
        action;                                                                                    \
        REQUIRE(deliveries == before + 1);                                                         \
    } while (0)
#define WAITS(action)                                                                              \
    do {                                                                                           \
        int before = deliveries;                                                                   \
        action;                                                                                    \
        REQUIRE(deliveries == before);                                                             \
    } while (0)

static void mixes_calls(const sigset_t *blocked) {
    void (*const ways[])(int, const sigset_t *) = {by_libc, by_syscall, by_assembly};
    for (int i = 0; i < 9; i++) {
        ways[i / 3](SIG_BLOCK, blocked), ways[i % 3](SIG_SETMASK, &none);
        ARRIVES(raise(SIGURG));
        REQUIRE(!looks_blocked());
        ways[i / 3](SIG_BLOCK, blocked);
        WAITS(raise(SIGURG));
        REQUIRE(looks_blocked());
        ARRIVES(ways[i % 3](SIG_UNBLOCK, &urgent));
        by_libc(SIG_SETMASK, &none);
    }
}

static void jumps(const sigset_t *blocked) {
    sigjmp_buf place;
    if (!sigsetjmp(place, 1)) by_libc(SIG_BLOCK, blocked), siglongjmp(place, 1);
    ARRIVES(raise(SIGURG));
    by_libc(SIG_BLOCK, blocked);
    if (!sigsetjmp(place, 1)) by_libc(SIG_SETMASK, &none), siglongjmp(place, 1);
    WAITS(raise(SIGURG));
    ARRIVES(by_libc(SIG_SETMASK, &none));

    ucontext_t context;
    volatile int rounds = 0;
    getcontext(&context);
    if (!rounds++) by_libc(SIG_BLOCK, blocked), setcontext(&context);
    ARRIVES(raise(SIGURG));
}

static const sigset_t *blocked_in_handler;

static void on_user(int number) { by_libc(SIG_BLOCK, blocked_in_handler); }

static void *unblocks_itself(void *unused) {
    REQUIRE(looks_blocked());
    by_assembly(SIG_SETMASK, &none);
    ARRIVES(raise(SIGURG));
    return NULL;
}

static void *sends_later(void *thread) {
    usleep(20000);
    pthread_kill(*(pthread_t *)thread, SIGURG);
    return NULL;
}

static void leaves_handlers_and_starts_threads(const sigset_t *blocked) {
    blocked_in_handler = blocked;
    signal(SIGUSR1, on_user), raise(SIGUSR1);
    ARRIVES(raise(SIGURG));
    pthread_t thread, self = pthread_self();
    by_libc(SIG_BLOCK, blocked);
    pthread_create(&thread, NULL, unblocks_itself, NULL), pthread_join(thread, NULL);
    pthread_create(&thread, NULL, sends_later, &self);
    ARRIVES(ppoll(NULL, 0, NULL, &none));
    pthread_join(thread, NULL);
    by_libc(SIG_SETMASK, &none);
}

FRAME void spins_with_all_blocked(void) {
    unsigned long action[4], same[4];
    REQUIRE(syscall(SYS_rt_sigaction, SIGURG, NULL, action, 8) == 0);
    REQUIRE(action[0] == (unsigned long)on_urgent);
    REQUIRE(syscall(SYS_rt_sigaction, SIGURG, action, same, 8) == 0 && same[0] == action[0]);
    by_libc(SIG_BLOCK, &all);
    SPIN_MS(400); /* the time when SIGURG was really blocked is spread over it */
    WAITS(by_libc(SIG_SETMASK, &none));
}

int main(void) {
    sigfillset(&all), sigaddset(&urgent, SIGURG), signal(SIGURG, on_urgent);
    for (int i = 0; i < 2; i++) {
        const sigset_t *blocked = i ? &urgent : &all;
        mixes_calls(blocked), jumps(blocked), leaves_handlers_and_starts_threads(blocked);
    }
    spins_with_all_blocked();
}

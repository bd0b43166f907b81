/* Measured calls keep their results, and programs from before glibc 2.3.2 their condition
 * variables, which are one pointer long.
 * env: ZPROF_WAITS=1
 * expect: total("wait", "main", "is_interrupted") > 0
 */
#include "case.h"

#include <sys/time.h>

#ifdef __x86_64__ /* newer processors never had them */
int old_wait(void *condition, pthread_mutex_t *lock, const struct timespec *until);
__asm__(".symver old_wait, pthread_cond_timedwait@GLIBC_2.2.5");
#endif

static pthread_mutex_t lock;

static void *dies_holding(void *unused) {
    pthread_mutex_lock(&lock);
    return unused;
}

static void ignore(int number) { (void)number; }

FRAME void is_interrupted(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
    TIMES(3) REQUIRE(pause() == -1 && errno == EINTR);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

int main(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&lock, &attributes);
    IN_THREAD(dies_holding);
    REQUIRE(pthread_mutex_lock(&lock) == EOWNERDEAD && pthread_mutex_consistent(&lock) == 0);
    REQUIRE(pthread_mutex_lock(&lock) == EDEADLK);

#ifdef __x86_64__
    static long condition[8];
    REQUIRE(old_wait(condition, &lock, &(struct timespec){0}) == ETIMEDOUT);
    for (int i = 1; i < 8; i++) REQUIRE(condition[i] == 0);
    REQUIRE(condition[0] > 4096);
#endif
    is_interrupted();
}

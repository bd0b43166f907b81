/* Without --waits, a write, a lock and a raw system call leave no frame of a hook on the stack.
 * routes: plugin preload
 * expect: report()["waits"] is None
 */
#include "case.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <sys/time.h>

static sigjmp_buf back;

static void looks(int number) {
    void *frames[32];
    int count = backtrace(frames, 32);
    Dl_info found;
    TIMES(count) REQUIRE(!dladdr(frames[i], &found) || !strstr(found.dli_fname, "libzprof"));
    siglongjmp(back, number);
}

#define INTERRUPT(call)                                                                            \
    if (!sigsetjmp(back, 1))                                                                       \
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL), (void)!(call)

int main(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int pipes[2];
    static char more_than_fits[1 << 20];
    backtrace(&(void *){NULL}, 1);
    REQUIRE(pipe(pipes) == 0 && pthread_mutex_lock(&lock) == 0);
    signal(SIGALRM, looks);
    INTERRUPT(write(pipes[1], more_than_fits, sizeof more_than_fits));
    INTERRUPT(syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0));
    INTERRUPT(pthread_mutex_lock(&lock));
}

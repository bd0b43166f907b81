/* Preloaded into zprof, this kills it just after its Nth ptrace call, where N is $DIES_AT. Steps
 * from one system call to the next are many and alike, so only the first few of them count. */
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PTRACE_SYSCALL = 24, PTRACE_GET_SYSCALL_INFO = 0x420e };

long ptrace(int request, int tid, void *address, void *data);

long ptrace(int request, int tid, void *address, void *data) {
    static long count, step_count;
    long result = syscall(SYS_ptrace, request, tid, address, data);
    const char *last = getenv("DIES_AT");
    int is_step = request == PTRACE_SYSCALL || request == PTRACE_GET_SYSCALL_INFO;
    if ((!is_step || ++step_count < 5) && last && ++count == strtol(last, NULL, 10))
        kill(getpid(), SIGKILL);
    return result;
}

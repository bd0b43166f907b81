/* Where MADV_WIPEONFORK is refused, as in gVisor, each kind of child still has its own recording.
 * routes: plugin cc
 * expect: total("allocs", "in_parent") == 200
 * expect: total("allocs", "in_child") == 0
 * expect: [child.total("allocs", "in_child") for child in children()].count(300) == 5
 * expect: all(child.total("allocs", "in_parent") == 0 for child in children())
 */
#include "case.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#ifndef SYS_fork
#define SYS_fork SYS_clone, SIGCHLD, 0, 0, 0, 0
#endif

static void refuse_wiping(void) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, MADV_WIPEONFORK, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {.len = sizeof code / sizeof *code, .filter = code};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

FRAME void in_parent(void) { CHURN(100, 8); }

FRAME int in_child(void *unused) {
    CHURN(300, 8);
    _exit(0);
}

int main(int argc, char **argv) {
    if (argc == 1) refuse_wiping(), execl(argv[0], argv[0], "again", NULL);
    in_parent();
    if (fork() == 0) in_child(NULL);
    REAP();
    if (_Fork() == 0) in_child(NULL);
    REAP();
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) in_child(NULL);
    REAP();
    if (syscall(SYS_fork) == 0) in_child(NULL);
    REAP();
    static _Alignas(16) char stack[1 << 18];
    REQUIRE(clone(in_child, stack + sizeof stack, SIGCHLD, NULL) > 0);
    REAP();
    in_parent();
}

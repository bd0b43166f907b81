/* How to make a system call, and the numbers of those that differ between processors. */
#ifndef ZP_AGENT_MACHINE_SYSCALL_H
#define ZP_AGENT_MACHINE_SYSCALL_H

#include <stdbool.h>
#include <sys/syscall.h>

/* The calls by which libc makes these. Newer processors have only their successors. */
#define ZP_SYS_PAUSE SYS_pause
#define ZP_SYS_FORK SYS_fork
#define ZP_SYS_POLL SYS_poll
#define ZP_SYS_EPOLL_WAIT SYS_epoll_wait

/* Whether the first argument is still in its register when a call has returned. */
#define ZP_CALL_KEEPS_FIRST_ARGUMENT true

static inline long zp_syscall6(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#endif

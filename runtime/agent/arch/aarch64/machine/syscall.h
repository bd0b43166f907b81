/* How to make a system call on aarch64. x86_64/machine/ explains the names. */
#ifndef ZP_AGENT_MACHINE_SYSCALL_H
#define ZP_AGENT_MACHINE_SYSCALL_H

#include <limits.h>
#include <stdbool.h>
#include <sys/syscall.h>

#define ZP_SYS_PAUSE SYS_ppoll
#define ZP_SYS_FORK LONG_MIN /* there is only clone */
#define ZP_SYS_POLL SYS_ppoll
#define ZP_SYS_EPOLL_WAIT SYS_epoll_pwait

#define ZP_CALL_KEEPS_FIRST_ARGUMENT false

static inline long zp_syscall6(long number, long a, long b, long c, long d, long e, long f) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

#endif

/* A system call that no hook can see, not even the one on syscall(). */
#ifndef ZP_TESTS_BARE_CALL_H
#define ZP_TESTS_BARE_CALL_H

#include <sys/syscall.h>

static inline void bare_call(long number, long first, long second, long third, long fourth) {
#ifdef __aarch64__
    __asm__ volatile("mov x0, %1; mov x1, %2; mov x2, %3; mov x3, %4; mov x8, %0; svc #0"
                     :
                     : "ri"(number), "r"(first), "r"(second), "r"(third), "r"(fourth)
                     : "x0", "x1", "x2", "x3", "x8", "memory");
#else
    register long in_r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(in_r10)
                     : "rcx", "r11", "memory");
#endif
}

#endif

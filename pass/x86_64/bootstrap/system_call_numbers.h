/* The system calls that the bootstrap makes, on x86-64. */
#ifndef ZP_PASS_X86_64_SYSTEM_CALL_NUMBERS_H
#define ZP_PASS_X86_64_SYSTEM_CALL_NUMBERS_H

enum {
    ZP_SYS_write = 1,
    ZP_SYS_close = 3,
    ZP_SYS_execve = 59,
    ZP_SYS_openat = 257,
    ZP_SYS_newfstatat = 262,
    ZP_SYS_readlinkat = 267,
};

#endif

/* The system calls that the bootstrap makes, on aarch64. */
#ifndef ZP_PASS_AARCH64_SYSTEM_CALL_NUMBERS_H
#define ZP_PASS_AARCH64_SYSTEM_CALL_NUMBERS_H

enum {
    ZP_SYS_write = 64,
    ZP_SYS_close = 57,
    ZP_SYS_execve = 221,
    ZP_SYS_openat = 56,
    ZP_SYS_newfstatat = 79,
    ZP_SYS_readlinkat = 78,
};

#endif

/* What libc/ needs to know of glibc that differs between processors. */
#ifndef ZP_AGENT_MACHINE_GLIBC_H
#define ZP_AGENT_MACHINE_GLIBC_H

#include <setjmp.h>
#include <stdint.h>

/* A thread's descriptor starts at its thread pointer, and is no larger than this. */
#define ZP_DESCRIPTOR_BYTES 2560

/* The stack pointer that a longjmp will set. glibc hides it with a secret from the descriptor. */
static inline uintptr_t zp_jump_stack_pointer(jmp_buf target) {
    const int index = 6, rotation = 17;
    uintptr_t hidden = (uintptr_t)target->__jmpbuf[index], secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    return (hidden >> rotation | hidden << (64 - rotation)) ^ secret;
}

#endif

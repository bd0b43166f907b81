/* What libc/ needs to know of glibc that differs between processors. */
#ifndef ZP_AGENT_MACHINE_GLIBC_H
#define ZP_AGENT_MACHINE_GLIBC_H

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>

/* A thread's descriptor is no larger than this, and starts within the second distance of the end of
 * the thread's mapping. */
#define ZP_DESCRIPTOR_BYTES 2560
#define ZP_DESCRIPTOR_ROOM_BYTES 8192
/* How far the thread pointer is from the descriptor's start, and the table of TLS blocks from that.
 */
#define ZP_THREAD_POINTER_OFFSET 0
#define ZP_TLS_TABLE_OFFSET 8
/* The size of the static TLS if it follows the thread pointer. Here it lies below. */
#define ZP_TLS_BYTES_ABOVE 0

/* A descriptor is told from other memory by the words at this offset, which has this alignment. */
#define ZP_SIGNATURE_OFFSET 0
#define ZP_SIGNATURE_ALIGNMENT 64

/* It starts with its own address, that of its table of TLS blocks, and its own again. */
static inline bool zp_is_descriptor_signature(const uintptr_t *words) {
    return words[0] == (uintptr_t)words && words[2] == (uintptr_t)words;
}

/* The stack pointer that a longjmp will set. glibc hides it with a secret from the descriptor. */
static inline uintptr_t zp_jump_stack_pointer(jmp_buf target) {
    const int index = 6, rotation = 17;
    uintptr_t hidden = (uintptr_t)target->__jmpbuf[index], secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    return (hidden >> rotation | hidden << (64 - rotation)) ^ secret;
}

#endif

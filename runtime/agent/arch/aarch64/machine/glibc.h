/* What libc/ needs to know of glibc on aarch64. x86_64/machine/ explains the names. */
#ifndef ZP_AGENT_MACHINE_GLIBC_H
#define ZP_AGENT_MACHINE_GLIBC_H

#include "machine/cpu.h"

#include <setjmp.h>
#include <stdbool.h>

#define ZP_DESCRIPTOR_BYTES (zp_machine.descriptor_bytes)
#define ZP_DESCRIPTOR_ROOM_BYTES (zp_machine.tls_bytes + 8192)
#define ZP_THREAD_POINTER_OFFSET ZP_DESCRIPTOR_BYTES
#define ZP_TLS_TABLE_OFFSET 0
#define ZP_TLS_BYTES_ABOVE (zp_machine.tls_bytes)

#define ZP_SIGNATURE_OFFSET (zp_machine.signature_offset)
#define ZP_SIGNATURE_ALIGNMENT 8

/* A descriptor has the values of the first 32 pthread keys, and then a pointer to those. */
static inline bool zp_is_descriptor_signature(const uintptr_t *words) {
    return words[0] == (uintptr_t)words - 32 * sizeof(uintptr_t[2]);
}

/* The secret is private to the loader, so it is taken from a jmp_buf whose stack pointer is known.
 */
uintptr_t zp_jump_stack_pointer(jmp_buf target);

#endif

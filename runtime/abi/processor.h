/* What the tools outside the profiled process know of the processor that zprof supports. The rest
 * is in the agent's arch/ and the pass's folder for it. */
#ifndef ZP_ABI_PROCESSOR_H
#define ZP_ABI_PROCESSOR_H

#include <elf.h>
#include <stddef.h>
#include <string.h>

#define ZP_PROCESSOR_NAME "x86-64"
#define ZP_PROCESSOR_ELF_MACHINE EM_X86_64
/* Globs for the values of clang's --target. */
#define ZP_PROCESSOR_TARGETS "x86_64*-linux x86_64*-linux-gnu"
/* The relocation that has the loader call an ifunc's resolver. */
#define ZP_PROCESSOR_IFUNC_RELOCATION R_X86_64_IRELATIVE

/* lldb's names for the registers, in the order of zp_control_thread. */
#define ZP_PROCESSOR_REGISTERS                                                                     \
    "rsp fs_base rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12 r13 r14 r15 xmm0 xmm1 xmm2 xmm3 "   \
    "xmm4 xmm5 xmm6 xmm7 xmm8 xmm9 xmm10 xmm11 xmm12 xmm13 xmm14 xmm15"

/* A debugger's expression with this in it takes 64 kB of code, and keeps two variables alive. */
#define ZP_PROCESSOR_PADDING(first, second)                                                        \
    "__asm__ volatile(\".skip 65536, 0x90\" : : \"r\"(" first "), \"r\"(" second "))"

/* The address of the pointer through which a PLT's stub jumps, or 0. The stub is at `address`. */
static inline uint64_t zp_processor_stub_slot(const uint8_t *stub, size_t size_bytes,
                                              uint64_t address) {
    for (size_t at = 0; at + 6 <= size_bytes; at++) {
        if (stub[at] != 0xff || stub[at + 1] != 0x25) continue; /* jmp *slot(%rip) */
        int32_t distance;
        memcpy(&distance, stub + at + 2, sizeof distance);
        return address + at + 6 + (uint64_t)distance;
    }
    return 0;
}

#endif

/* What the tools outside the profiled process know of each processor that zprof supports. Every
 * build knows them all, so that one machine can compile for another and finish its recordings. The
 * rest is in each processor's folders in the agent, the pass and the writer. */
#ifndef ZP_ABI_PROCESSOR_H
#define ZP_ABI_PROCESSOR_H

#include <elf.h>
#include <stddef.h>
#include <string.h>

#define ZP_PROCESSOR_NAMES "x86-64 or aarch64"

/* A section of stubs, each of which jumps through a pointer that the loader fills. */
typedef struct {
    const uint8_t *bytes;
    size_t size_bytes, entry_bytes;
    uint64_t address;
} zp_plt;

typedef struct {
    const char *name;
    uint16_t elf_machine;
    const char *multiarch;     /* its folder in lib/, on a machine of another kind */
    const char *targets;       /* globs for the values of clang's --target */
    uint32_t ifunc_relocation; /* it has the loader call an ifunc's resolver */
    uint32_t
        thread_relocation; /* it gives a thread-local variable's distance from the thread pointer */
    /* The address of the pointer through which the stub around `offset` jumps, or 0. */
    uint64_t (*stub_slot)(const zp_plt *plt, size_t offset);
    /* lldb's names for the registers, in the order of zp_control_thread, and their 64-bit words. */
    const char *registers;
    size_t register_words;
    /* The start of a statement that takes 64 kB of code. Its inputs and a ")" must follow. */
    const char *padding;
} zp_processor;

static inline uint64_t zp_x86_64_stub_slot(const zp_plt *plt, size_t offset) {
    size_t stub_bytes = plt->entry_bytes == 8 ? 8 : 16, start = offset / stub_bytes * stub_bytes;
    for (size_t at = start; at + 6 <= start + stub_bytes && at + 6 <= plt->size_bytes; at++) {
        if (plt->bytes[at] != 0xff || plt->bytes[at + 1] != 0x25) continue; /* jmp *slot(%rip) */
        int32_t distance;
        memcpy(&distance, plt->bytes + at + 2, sizeof distance);
        return plt->address + at + 6 + (uint64_t)distance;
    }
    return 0;
}

/* Branch protection makes stubs longer, and linkers do not say by how much. So this goes forward to
 * the stub's jump, and from there back to its load. */
static inline uint64_t zp_aarch64_stub_slot(const zp_plt *plt, size_t offset) {
    const uint32_t *code = (const uint32_t *)(const void *)plt->bytes;
    if ((uintptr_t)code % sizeof *code) return 0;
    size_t count = plt->size_bytes / sizeof *code, at = offset / sizeof *code;
    while (at < count && code[at] != 0xd61f0220) at++; /* br x17 */
    if (at >= count) return 0;
    while (at-- > 0) {
        if ((code[at] & 0x9f00001f) != 0x90000010) continue;     /* adrp x16, page */
        if ((code[at + 1] & 0xffc003ff) != 0xf9400211) return 0; /* ldr x17, [x16, #within] */
        int64_t pages = (code[at] >> 5 & 0x7ffff) << 2 | (code[at] >> 29 & 3);
        if (pages >> 20) pages -= 1 << 21;
        uint64_t own_page = (plt->address + at * sizeof *code) & ~UINT64_C(0xfff);
        return own_page + (uint64_t)pages * 0x1000 + (code[at + 1] >> 10 & 0xfff) * UINT64_C(8);
    }
    return 0;
}

/* They can be counted from 0, until the result is NULL. */
static inline const zp_processor *zp_processor_at(size_t index) {
    static const zp_processor processors[] = {
        {
            .name = "x86-64",
            .elf_machine = EM_X86_64,
            .multiarch = "x86_64-linux-gnu",
            .targets = "x86_64*-linux x86_64*-linux-gnu",
            .ifunc_relocation = R_X86_64_IRELATIVE,
            .thread_relocation = R_X86_64_TPOFF64,
            .stub_slot = zp_x86_64_stub_slot,
            .registers = "rsp fs_base rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12 r13 r14 r15 "
                         "xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 xmm8 xmm9 xmm10 xmm11 xmm12 "
                         "xmm13 xmm14 xmm15",
            .register_words = 17 + 16 * 2,
            .padding = "__asm__ volatile(\".skip 65536, 0x90\" : : ",
        },
        {
            .name = "aarch64",
            .elf_machine = EM_AARCH64,
            .multiarch = "aarch64-linux-gnu",
            .targets = "aarch64-*linux aarch64-*linux-gnu arm64-*linux arm64-*linux-gnu",
            .ifunc_relocation = R_AARCH64_IRELATIVE,
            .thread_relocation = R_AARCH64_TLS_TPREL,
            .stub_slot = zp_aarch64_stub_slot,
            .registers = "sp tpidr x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 "
                         "x18 x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 fp lr v0 v1 v2 v3 v4 v5 v6 "
                         "v7 v8 v9 v10 v11 v12 v13 v14 v15 v16 v17 v18 v19 v20 v21 v22 v23 v24 "
                         "v25 v26 v27 v28 v29 v30 v31",
            .register_words = 33 + 32 * 2,
            .padding = "__asm__ volatile(\".fill 16384, 4, 0xd503201f\" : : ", /* nop */
        },
    };
    return index < sizeof processors / sizeof *processors ? &processors[index] : NULL;
}

/* The processor of a binary, or NULL if zprof does not support it. */
static inline const zp_processor *zp_processor_of(const Elf64_Ehdr *header) {
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return NULL;
    const zp_processor *processor;
    for (size_t i = 0; (processor = zp_processor_at(i)); i++)
        if (processor->elf_machine == header->e_machine) break;
    return processor;
}

/* The one that this code runs on. */
static inline const zp_processor *zp_own_processor(void) {
    extern const Elf64_Ehdr own_header __asm__("__ehdr_start"); /* from the linker */
    return zp_processor_of(&own_header);
}

#endif

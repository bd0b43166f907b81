#include "machine/cpu.h"

#include "machine/glibc.h"
#include "machine/syscall.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LARGEST_DESCRIPTOR_BYTES 4096

__attribute__((weak, visibility("default"))) void _dl_get_tls_static_info(size_t *size_bytes,
                                                                          size_t *alignment);

zp_machine_facts zp_machine = {.page_bytes = 4096,
                               .code_address_mask = (UINT64_C(1) << ZP_ADDRESS_BITS) - 1};

/* A signature takes the bits that the kernel's addresses do not, and there are 36 to 52 of those.
 */
static uintptr_t without_signature(uintptr_t address) {
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors pass over */
    return link;
}

/* Firmware is meant to set this register, and some leaves it at 0. */
static uint64_t read_ticks_per_us(void) {
    const uint64_t commonest = 24;
    uint64_t ticks_per_s;
    __asm__("mrs %0, cntfrq_el0" : "=r"(ticks_per_s));
    return ticks_per_s >= 1000000 ? ticks_per_s / 1000000 : commonest;
}

void zp_machine_start(void) {
    zp_machine.ticks_per_us = read_ticks_per_us();
    zp_machine.page_bytes = (size_t)getpagesize();
    zp_machine.code_address_mask = without_signature(zp_machine.code_address_mask);

    const uintptr_t *descriptor = (const uintptr_t *)pthread_self();
    size_t size_bytes = (uintptr_t)__builtin_thread_pointer() - (uintptr_t)descriptor, alignment;
    if (size_bytes > LARGEST_DESCRIPTOR_BYTES) return;
    zp_machine.descriptor_bytes = size_bytes;
    for (size_t i = 0; i < size_bytes / sizeof *descriptor; i++)
        if (zp_is_descriptor_signature(&descriptor[i]))
            zp_machine.signature_offset = i * sizeof *descriptor;
    if (_dl_get_tls_static_info) _dl_get_tls_static_info(&zp_machine.tls_bytes, &alignment);
}

void zp_ignore_memory_tags(void) {
    zp_syscall6(SYS_prctl, PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0, 0);
}

double zp_divide_quietly(int64_t dividend, int64_t divisor) {
    uint64_t host_control, host_flags;
    __asm__ volatile("mrs %0, fpcr\n"
                     "mrs %1, fpsr\n"
                     "msr fpcr, xzr"
                     : "=&r"(host_control), "=&r"(host_flags), "+r"(dividend), "+r"(divisor));
    double quotient = (double)dividend / (double)divisor;
    __asm__ volatile("msr fpcr, %1\n"
                     "msr fpsr, %2"
                     : "+w"(quotient)
                     : "r"(host_control), "r"(host_flags));
    return quotient;
}

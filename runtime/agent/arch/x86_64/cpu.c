#include "machine/cpu.h"

double zp_divide_quietly(int64_t dividend, int64_t divisor) {
    const uint32_t no_traps = 0x1f80;
    uint32_t host_state;
    __asm__ volatile("stmxcsr %0; ldmxcsr %3"
                     : "=m"(host_state), "+r"(dividend), "+r"(divisor)
                     : "m"(no_traps));
    double quotient = (double)dividend / (double)divisor;
    __asm__ volatile("ldmxcsr %1" : "+x"(quotient) : "m"(host_state));
    return quotient;
}

/* Has the agent's search look at each instruction of two functions with probes. */
#include "probes.c"

#include "case.h"

struct line {
    char bytes[64];
} here, there;

#define IN(name) __attribute__((section(#name), noinline, used))
#define PADDING __asm__ volatile(".rept 64; nop; .endr")

IN(copying) static void copies(size_t size) {
    *KEEP(&here) = *KEEP(&there);
    memcpy(KEEP(&here), KEEP(&there), size);
    PADDING;
}

IN(calling) static void calls(void) {
    PADDING;
}

extern const char __start_copying[], __stop_copying[], __start_calling[], __stop_calling[];

/* How many unbroken runs of instructions are said to be in a copy probe. */
static int count_runs(const char *start, const char *end) {
    zp_code code = {(uintptr_t)start, (uintptr_t)end};
    int runs = 0;
    for (uintptr_t pc = code.start; pc < code.end; pc += 4)
        runs += zp_code_is_copy_probe(code, pc) && !zp_code_is_copy_probe(code, pc - 4);
    return runs;
}

int main(void) {
    printf("runs: %d and %d\n", count_runs(__start_copying, __stop_copying),
           count_runs(__start_calling, __stop_calling));
}

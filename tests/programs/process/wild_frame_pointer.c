/* Code with no unwind tables, a wild frame pointer and no visible return gives a broken stack.
 * routes: plugin preload
 * expect: near(report()["cpu_us"], 200_000, 0.25)
 * expect: total("time", "main", "lost") == 0
 * expect: total("time", "lost") > 150_000
 * expect: warns("in code that has no unwind tables")
 */
#include "case.h"
void lost(void);
#ifdef __aarch64__
__asm__(".text\n"
        ".type lost, @function\n"
        "lost: stp x29, x30, [sp, #-16]!\n"
        "  mov x30, #0x1234\n"
        "  mov x29, #0x5678\n"
        "  mov x9, #0x100000\n"
        "1: subs x9, x9, #1\n"
        "  b.ne 1b\n"
        "  adr x9, 2f\n"
        "  br x9\n"
        "  udf #0\n"
        "2: bti j\n"
        "  ldp x29, x30, [sp], #16\n"
        "  ret\n"
        ".size lost, . - lost");
#else
__asm__(".text\n"
        ".type lost, @function\n"
        "lost: push %rbp\n"
        "  push $0x1234\n"
        "  mov $0x5678, %ebp\n"
        "  mov $1000000, %ecx\n"
        "1: dec %ecx\n"
        "  jnz 1b\n"
        "  lea 2f(%rip), %rcx\n"
        "  jmp *%rcx\n"
        "  ud2\n"
        "2: pop %rcx\n"
        "  pop %rbp\n"
        "  ret\n"
        ".size lost, . - lost");
#endif

int main(void) {
    FOR_CPU_MS(200) lost();
}

/* Code with no unwind information and a wild frame pointer gives a broken stack, and a warning.
 * routes: plugin preload
 * expect: near(report()["cpu_us"], 200_000, 0.25)
 * expect: total("time", "main", "lost") == 0
 * expect: total("time", "lost") > 150_000
 * expect: warns("stack")
 */
#include "case.h"
void lost(void);
__asm__(".text\n"
        ".type lost, @function\n"
        "lost: push %rbp\n"
        "  push $0x1234\n"
        "  mov $0x5678, %ebp\n"
        "  mov $1000000, %ecx\n"
        "1: dec %ecx\n"
        "  jnz 1b\n"
        "  pop %rcx\n"
        "  pop %rbp\n"
        "  ret\n"
        ".size lost, . - lost");

int main(void) {
    FOR_CPU_MS(200) lost();
}

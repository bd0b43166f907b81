/* Code with no unwind tables, a wild frame pointer and no visible return gives a broken stack.
 * routes: plugin preload
 * expect: near(report()["cpu_us"], 200_000, 0.25)
 * expect: total("time", "main", "lost") == 0
 * expect: total("time", "lost") > 150_000
 * expect: warns("in code that has no unwind tables")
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
        "  lea 2f(%rip), %rcx\n"
        "  jmp *%rcx\n"
        "  ud2\n"
        "2: pop %rcx\n"
        "  pop %rbp\n"
        "  ret\n"
        ".size lost, . - lost");

int main(void) {
    FOR_CPU_MS(200) lost();
}

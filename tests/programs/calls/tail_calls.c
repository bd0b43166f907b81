/* A guaranteed tail call still needs no stack, and a naked function gets no probe.
 * profile: --profile-calls
 * routes: plugin
 * clangs: 22
 * expect: stacks("calls", "even") == [(["main", "even"], 1_000_001)]
 * expect: stacks("calls", "odd") == [(["main", "odd"], 1_000_000)]
 * expect: total("calls", "doubles") == 0
 */
#include "case.h"
int odd(long n);

__attribute__((noinline)) int even(long n) {
    if (!n) return 1;
    __attribute__((musttail)) return odd(n - 1);
}

__attribute__((noinline)) int odd(long n) {
    if (!n) return 0;
    __attribute__((musttail)) return even(n - 1);
}

#ifdef __aarch64__
__attribute__((naked)) long doubles(long n) { __asm__("add x0, x0, x0; ret"); }
#else
__attribute__((naked)) long doubles(long n) { __asm__("lea (%rdi,%rdi), %rax; ret"); }
#endif

int main(void) { printf("%d %ld\n", even(2000000), doubles(21)); }

/* Nothing but calls: the cost of one function entry and exit.
 *
 *   fib N
 *
 * fib(N) is called exactly 2 * F(N + 1) - 1 times. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noinline, disable_tail_calls)) static long fib(int n) {
    if (n < 2) return n;
    long sum = fib(n - 1) + fib(n - 2);
    __asm__ volatile("" : "+r"(sum));
    return sum;
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 32;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    long value = fib(n);
    clock_gettime(CLOCK_MONOTONIC, &end);

    long a = 0, b = 1;
    for (int i = 0; i < n; i++) b += a, a = b - a;
    double ns = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
    printf("fib(%d) = %ld in %ld calls: %.3f ns/call\n", n, value, 2 * b - 1, ns / (2 * b - 1));
}

/* A probe in a function that calls nothing keeps its arguments, sums and stack variables.
 * clangs: 22
 * expect: total("copies", "main", "leaf") == 40_000
 */
#include "case.h"

struct line {
    char bytes[64];
} here, there;

FRAME double leaf(long a, long b, long c, long d, long e, long f, double x, double y) {
    volatile long below_the_stack[4] = {a, b, c, d};
    *KEEP(&here) = *KEEP(&there);
    return (double)(a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + below_the_stack[0] +
                    below_the_stack[3]) *
               x +
           y;
}

int main(void) {
    double sum = 0;
    TIMES(40000) sum += leaf(i, i + 1, i + 2, i + 3, i + 4, i + 5, 0.5 * (double)i, (double)i);
    printf("%f\n", sum);
}

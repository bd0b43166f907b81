/* A library's own functions may bear the names of libc's, with other parameters and results.
 * routes: plugin preload
 * library: names
 * cflags: -L. -lnames -Wl,-rpath,$ORIGIN
 * expect: report()["complete"]
 */
#include "case.h"
double own_pause(double a, long b, long c) __asm__("pause");
long own_select(long a, long b, long c, long d, long e, long f, long g) __asm__("select");
#ifdef LIBRARY
double own_pause(double a, long b, long c) { return a + (double)(b + c); }

long own_select(long a, long b, long c, long d, long e, long f, long g) {
    return (a + b + c + d + e + f + g) << 32;
}
#else
int main(void) { printf("%f %ld\n", own_pause(1, 2, 3), own_select(1, 2, 3, 4, 5, 6, 7)); }
#endif

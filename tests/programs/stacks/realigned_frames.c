/* gcc describes a frame that is both realigned and of variable size by an expression.
 * routes: preload
 * library: aligned
 * cflags: -L. -laligned -Wl,-rpath,$ORIGIN
 * expect: total("allocs", "main", "calls", "aligned") == 100
 * expect: near(total("time", "main", "calls", "aligned"), 100_000, 0.3)
 */
#include "case.h"

void aligned(int size_bytes);

#ifdef LIBRARY
void aligned(int size_bytes) {
    _Alignas(64) char fixed[64];
    char variable[size_bytes];
    (void)KEEP(fixed), (void)KEEP(variable);
    CHURN(100, 8);
    SPIN_MS(100);
}
#else
FRAME void calls(void) { aligned(100); }

int main(void) { calls(); }
#endif

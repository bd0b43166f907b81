/* The loader's resolver keeps its frame in rbx. With LD_BIND_NOT it runs at every call.
 * routes: preload
 * cflags: -Wl,-z,lazy
 * env: LD_BIND_NOT=1
 * expect: near(total("time", "main", "binds"), 200_000, 0.25)
 * expect: not stacks("time", "[frames omitted]")
 */
#include "case.h"

FRAME void binds(void) {
    FOR_CPU_MS(200)
        TIMES(1000) rand();
}

int main(void) { binds(); }

/* A resolver allocates while the loader is still relocating, before any constructor has run.
 * routes: plugin cc preload
 * library: chooser
 * cflags: -L. -lchooser -Wl,-rpath,$ORIGIN,-z,now
 * expect: total("allocs", "main", "chosen") == 100
 */
#include "case.h"
void work(void);
#ifdef LIBRARY
FRAME static void chosen(void) { CHURN(100, 8); }

static void (*resolve(void))(void) {
    CHURN(10, 8);
    return chosen;
}

void work(void) __attribute__((ifunc("resolve")));
#else
int main(void) { work(); }
#endif

/* The profile is written after the last exit handler and the last library's destructor.
 * routes: plugin cc preload
 * library: late
 * cflags: -L. -llate -Wl,-rpath,$ORIGIN
 * expect: total("allocs", "at_exit") == 10
 * expect: total("allocs", "own_destructor") == 20
 * expect: total("allocs", "library_destructor") == 30
 * expect: total("live-bytes", "main") == 0
 */
#include "case.h"
extern char *held;
#ifdef LIBRARY
char *held;

__attribute__((destructor)) FRAME void library_destructor(void) {
    CHURN(30, 8);
    free(held);
}
#else
FRAME void at_exit(void) { CHURN(10, 8); }

__attribute__((destructor)) FRAME void own_destructor(void) { CHURN(20, 8); }

int main(void) { held = malloc(1000), atexit(at_exit); }
#endif

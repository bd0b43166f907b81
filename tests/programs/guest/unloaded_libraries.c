/* Two libraries without frame pointers use the same addresses in turn, and both keep their names.
 * routes: plugin cc preload
 * library: alpha bravo
 * expect: total("allocs", "main", "visits", "alpha") == 100
 * expect: total("allocs", "main", "visits", "bravo") == 200
 * expect: near(total("time", "main", "visits", "bravo"), 200_000)
 */
#include "case.h"
#include <dlfcn.h>
#ifdef LIBRARY
void LIBRARY(int n) {
    CHURN(n, 8);
    SPIN_MS(n);
}
#else
FRAME void visits(const char *path, const char *name, int n) {
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    ((void (*)(int))dlsym(library, name))(n);
    dlclose(library);
}

int main(void) {
    TIMES(2) visits(i ? "./libbravo.so" : "./libalpha.so", i ? "bravo" : "alpha", 100 + 100 * i);
}
#endif

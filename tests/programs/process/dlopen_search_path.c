/* dlopen still searches its caller's run path, and dlerror holds nothing of zprof's.
 * routes: plugin cc preload
 * library: beside
 * cflags: -Wl,-rpath,$ORIGIN,--enable-new-dtags
 * expect: total("allocs", "main", "beside") == 100
 */
#include "case.h"
#include <dlfcn.h>
#ifdef LIBRARY
void LIBRARY(void) { CHURN(100, 8); }
#else
int main(void) {
    CHURN(1, 8);
    REQUIRE(dlerror() == NULL);
    void *library = dlopen("libbeside.so", RTLD_NOW);
    REQUIRE(library && chdir("/") == 0);
    ((void (*)(void))dlsym(library, "beside"))();
}
#endif

/* A library that binds past the hooks is still found by its caller's run path, and is warned of.
 * routes: plugin preload
 * library: apart
 * cflags: -Wl,-rpath,$ORIGIN,--enable-new-dtags
 * expect: sum("RTLD_DEEPBIND" in warning for warning in report()["warnings"]) == 1
 */
#include "case.h"
#include <dlfcn.h>
#ifdef LIBRARY
void LIBRARY(void) { CHURN(100, 8); }
#else
int main(void) {
    void *deep = dlopen("libapart.so", RTLD_NOW | RTLD_DEEPBIND);
    REQUIRE(deep && dlmopen(LM_ID_NEWLM, "libapart.so", RTLD_NOW));
    ((void (*)(void))dlsym(deep, "apart"))();
}
#endif

/* Samples land inside throw, backtrace and dlopen, which hold the loader's and unwinder's locks.
 * routes: plugin preload
 * library: guest
 * expect: near(total("time", "throws"), 200_000)
 * expect: near(total("time", "traces"), 200_000)
 * expect: near(total("time", "loads") + total("time", "[zprof]"), 200_000, 0.3)
 * expect: total("allocs", "loads", "guest") > 0
 */
#include "case.h"
#include <dlfcn.h>
#include <execinfo.h>
#ifdef LIBRARY
extern "C" void LIBRARY() { CHURN(1, 8); }
#else
FRAME void thrower() { throw 1; }

FRAME void *throws(void *unused) {
    FOR_CPU_MS(200) {
        try {
            thrower();
        } catch (int) {
        }
    }
    return unused;
}

FRAME void *traces(void *unused) {
    void *frames[16];
    FOR_CPU_MS(200) {
        TIMES(50) REQUIRE(backtrace(frames, 16) >= 2);
    }
    return unused;
}

FRAME void *loads(void *unused) {
    FOR_CPU_MS(200) {
        void *library = dlopen("./libguest.so", RTLD_NOW);
        REQUIRE(library);
        ((void (*)())dlsym(library, "guest"))();
        dlclose(library);
    }
    return unused;
}

int main() {
    void *(*functions[])(void *) = {throws, traces, loads};
    pthread_t threads[3];
    TIMES(3) pthread_create(&threads[i], nullptr, functions[i], nullptr);
    TIMES(3) pthread_join(threads[i], nullptr);
}
#endif

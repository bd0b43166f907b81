/* longjmp, to a probed function or into a foreign library; pthread_exit; cancellation.
 * profile: --profile-calls
 * routes: plugin
 * library: protect
 * cflags: -L. -lprotect -Wl,-rpath,$ORIGIN
 * expect: own("calls", "main", "sinks") == 2 * 500 * 4 and depth("calls", "sinks") == 6
 * expect: stacks("calls", "lands") == [(["main", "lands"], 1000)]
 * expect: own("calls", "quitter", "quits") == 1 and own("calls", "victim", "blocks") == 1
 * expect: stacks("calls", "releases") == [(["releases"], 2)]
 */
#include "case.h"
#include <setjmp.h>
extern jmp_buf target;
void protect(void (*body)(void), void (*handler)(void));
#ifdef LIBRARY
jmp_buf target;

void protect(void (*body)(void), void (*handler)(void)) {
    if (setjmp(target))
        handler();
    else
        body();
}
#else
static pthread_key_t key;

FRAME void sinks(int levels) {
    if (levels > 1)
        sinks(levels - 1);
    else if (*KEEP(&levels))
        longjmp(target, 1);
}

static void dives(void) { sinks(4); }

static void lands(void) { __asm__ volatile(""); }

static void releases(void *value) { (void)KEEP((char *)value); }

static void quits(void) { pthread_exit(NULL); }

static void *quitter(void *unused) {
    pthread_setspecific(key, &key), quits();
    return unused;
}

static void blocks(void) { pthread_cancel(pthread_self()), pause(); }

static void *victim(void *unused) {
    pthread_setspecific(key, &key), blocks();
    return unused;
}

int main(void) {
    for (volatile int round = 0; round < 500; round++) {
        if (setjmp(target))
            lands();
        else
            dives();
        protect(dives, lands);
    }
    pthread_key_create(&key, releases);
    IN_THREAD(quitter), IN_THREAD(victim);
}
#endif

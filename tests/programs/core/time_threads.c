/* Each thread has its own clock; the one that waits uses none.
 * routes: plugin cc preload
 * expect: near(total("time", "first"), 500_000)
 * expect: near(total("time", "second"), 250_000)
 * expect: total("time", "main") < 30_000
 */
#include "case.h"

FRAME void *first(void *unused) {
    SPIN_MS(500);
    return unused;
}

FRAME void *second(void *unused) {
    SPIN_MS(250);
    return unused;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, NULL, first, NULL), pthread_create(&b, NULL, second, NULL);
    pthread_join(a, NULL), pthread_join(b, NULL);
}

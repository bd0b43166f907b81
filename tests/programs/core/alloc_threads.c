/* Threads free each other's blocks, and addresses are reused at once.
 * routes: plugin cc preload
 * expect: total("allocs", "trades") == 8 * 50_000 * 2
 * expect: total("live-bytes", "trades") == 0
 */
#include "case.h"
#include <stdatomic.h>
static _Atomic(void *) table[16];

FRAME void *trades(void *unused) {
    TIMES(50000) {
        void *block = realloc(KEEP((char *)malloc(16 + i % 64)), 200 + i % 300);
        free(atomic_exchange(&table[i % 16], block));
    }
    return unused;
}

int main(void) {
    pthread_t threads[8];
    TIMES(8) pthread_create(&threads[i], NULL, trades, NULL);
    TIMES(8) pthread_join(threads[i], NULL);
    TIMES(16) free(table[i]);
}

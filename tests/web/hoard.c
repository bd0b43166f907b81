/* Between two snapshots, one of two globals gains small strings, while the other keeps its large
 * ones. One small block is leaked, and a short call is made twice among many longer ones. */
#include <zprof.h>

#include "case.h"

char *settled[300], *growing[600];

FRAME static void fill(char **texts, int count, size_t size) {
    for (int i = 0; i < count; i++) texts[i] = malloc(size);
}

FRAME static void forget(void) {
    KEEP((char *)malloc(24));
}

FRAME static void brief(void) {
    KEEP(settled[0]);
}

FRAME static void toil(void) {
    SPIN_MS(1);
}

int main(void) {
    fill(settled, 300, 1000);
    fill(growing, 100, 60);
    forget();
    zprof_snapshot_take("before");
    fill(growing + 100, 500, 40);
    for (int turn = 0; turn < 60; turn++) {
        toil();
        if (turn == 20 || turn == 45) brief();
    }
    if (getenv("FILL_THE_TIMELINE")) TIMES(100000) brief();
    zprof_snapshot_take("after");
}

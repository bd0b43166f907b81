/* Threads that share a site lose no count, one that takes over another's slot gets its own, and a
 * child starts from zero.
 * expect: total("copies", "together") == 4 * 500_000
 * expect: total("copies", "afterwards") == 50_000
 * expect: total("copies", "main") == 70_000 + 11
 * expect: [child.total("copies", "main") for child in children()] == [30_000]
 */
#include "case.h"

static volatile size_t length = 24;

FRAME void copy(long count) {
    char from[32] = "", to[32];
    TIMES(count) memcpy(KEEP(to), KEEP(from), length);
}

FRAME void *together(void *unused) {
    copy(500000);
    return unused;
}

FRAME void *afterwards(void *unused) {
    copy(10000);
    return unused;
}

int main(void) {
    pthread_t threads[4];
    TIMES(4) REQUIRE(pthread_create(&threads[i], NULL, together, NULL) == 0);
    TIMES(4) pthread_join(threads[i], NULL);
    TIMES(5) IN_THREAD(afterwards);
    copy(70000);
    if (fork() == 0) {
        copy(30000);
        return 0;
    }
    REAP();
    copy(11);
}

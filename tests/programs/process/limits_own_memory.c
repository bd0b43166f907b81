/* A limit that the program sets for itself leaves it that much, reads back as it was set, and is
 * what the next program gets.
 * routes: plugin preload
 * expect: total("allocs", "main", "work") == 64
 */
#include "case.h"
#include <sys/resource.h>
#define LIMIT_BYTES (160 << 20)

FRAME void work(void) {
    TIMES(64) REQUIRE(KEEP((char *)malloc(1 << 20)));
    REQUIRE(!KEEP((char *)malloc(LIMIT_BYTES)));
}

int main(void) {
    struct rlimit limit = {LIMIT_BYTES, LIMIT_BYTES}, seen;
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0 && prlimit(0, RLIMIT_DATA, &limit, NULL) == 0);
    REQUIRE(getrlimit(RLIMIT_DATA, &seen) == 0 && memcmp(&seen, &limit, sizeof seen) == 0);
    work();
    execlp("sh", "sh", "-c", "ulimit -v; ulimit -Hd", NULL);
}

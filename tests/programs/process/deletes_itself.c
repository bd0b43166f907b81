/* A binary that is deleted while it runs still gives its names.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "work") == 100
 */
#include "case.h"

FRAME void work(void) { CHURN(100, 8); }

int main(int argc, char **argv) {
    REQUIRE(argc == 1 && unlink(argv[0]) == 0);
    work();
}

/* The summary does not land in a file that the program opened in place of its standard error.
 * routes: plugin cc preload
 * expect: total("allocs", "main", "work") == 100
 * expect: (path.parent / "own.txt").read_text() == "mine"
 */
#include "case.h"

FRAME void work(void) { CHURN(100, 8); }

int main(void) {
    close_range(0, ~0u, 0);
    TIMES(3) REQUIRE(open("own.txt", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666) == i);
    REQUIRE(write(2, "mine", 4) == 4);
    work();
}

/* stdout's buffer and libstdc++'s emergency pool are set apart, and what libc returned is not.
 * routes: plugin preload
 * env: ZPROF_HEAP=1
 * expect: "Live at exit: 6 B in 1 block, apart from" in view()
 * expect: report()["allocations"]["runtime_blocks"] == 2
 * expect: report()["allocations"]["live_blocks"] == 3
 * expect: sum(row["blocks"] for row in report()["heap"]["types"]) == 3
 * expect: "kB" not in view("--heap").partition("Live by type")[2].partition("Holders")[0]
 */
#include "case.h"
#include <iostream>

char *volatile kept;

int main() { kept = strdup("hello"), std::cout << kept << '\n'; }

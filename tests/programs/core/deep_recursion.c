/* A very deep stack keeps its root, and recursion is counted once in inclusive time.
 * routes: plugin cc preload
 * expect: near(total("time", "main", "dives", "bottom"), 300_000, 0.3)
 * expect: total("allocs", "main", "dives", "bottom") == 100
 * expect: row("functions", "dives")["total_us"] <= report()["cpu_us"]
 */
#include "case.h"

FRAME void bottom(void) {
    CHURN(100, 8);
    SPIN_MS(300);
}

FRAME void dives(int levels) {
    levels ? dives(levels - 1) : bottom();
    __asm__ volatile("");
}

int main(void) { dives(10000); }

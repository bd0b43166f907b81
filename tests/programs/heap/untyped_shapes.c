/* Blocks that only share a wrapper are no list or tree, a leak is no holder, and the path that
 * shows the depth is that deep.
 * routes: preload
 * env: ZPROF_HEAP=1
 * expect: [(each["kind"], each["elements"]) for each in report()["heap"]["collections"]]
 *     == [("list", 3)]
 * expect: {each["name"] for each in report()["heap"]["roots"]} >= {"words", "chain"}
 * expect: "[leaked]" not in view("--heap")
 * expect: "up to 3 blocks from a root" in view("--heap")
 * expect: "byte 0] ×2 -> [from" in " ".join(view("--heap").split("Depth")[1].split())
 */
#include "case.h"

void **words, **chain;

FRAME void **takes(size_t size) { return KEEP(calloc(1, size)); }

FRAME void drops(void) {
    void **first = takes(9000), **second = takes(4000), **third = takes(5000);
    first[0] = second, second[0] = third, third[0] = first;
}

int main(void) {
    drops();
    words = takes(32);
    words[0] = takes(5), words[1] = takes(6), words[2] = takes(7);
    chain = takes(16), chain[0] = takes(16), *(void **)chain[0] = takes(16);
}

/* Each block counts once, for the set of roots that lead to it, even through other shared blocks.
 * routes: plugin
 * env: ZPROF_HEAP=1
 * expect: [(sorted(row["name"].split(" + ")), row["retained_bytes"]) for row in
 *     report()["heap"]["roots"][1:]] == [(["a", "b", "c"], 3000), (["a", "b"], 2000), (["d"], 1000)]
 * expect: report()["heap"]["roots"][0]["name"].endswith(" + others")
 * expect: [row["shared"] for row in report()["heap"]["roots"]] == [True, True, True, False]
 */
#include "case.h"

void **volatile a, **volatile b, **volatile c, **volatile d, **volatile e;

FRAME void shares(void) {
    a = b = malloc(2000);
    a[0] = c = malloc(3000);
    d = malloc(1000);
    c[0] = d[0] = e = malloc(4000);
}

int main(void) { shares(); }

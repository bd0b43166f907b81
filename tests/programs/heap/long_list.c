/* A list's first element retains it all, and a long one needs no deep stack to analyse.
 * routes: plugin
 * env: ZPROF_HEAP=1
 * expect: [report()["heap"]["largest"][0][key] for key in ("type", "retained_bytes", "held_by")] ==
 *     ["link", 300_000 * 24, "queue.first -> link"]
 * expect: report()["heap"]["largest"][4]["held_by"] == "queue.first -> link.next ×4 -> link"
 * expect: [(each["kind"], each["elements"]) for each in report()["heap"]["collections"]] ==
 *     [("list", 300_000)]
 * expect: (report()["heap"]["max_depth"], report()["heap"]["nesting_levels"]) == (300_000, 1)
 * expect: len(report()["heap"]["holders"]) == 1
 */
#include "case.h"

struct link {
    long value;
    struct link *back, *next;
};

struct {
    long length;
    struct link *first;
} queue;

int main(void) {
    TIMES(300000) {
        struct link *link = malloc(sizeof *link);
        *link = (struct link){i, NULL, queue.first};
        if (queue.first) queue.first->back = link;
        queue.first = link;
    }
}

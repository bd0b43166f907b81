/* A seeded tangle of blocks of many sizes, some reachable and some not, with cycles, shared blocks
 * and pointers between the two kinds. */
#include "case.h"

struct knot {
    struct knot *ends[3];
    char padding[];
};

struct knot *anchors[5];

FRAME static void tangle(unsigned seed) {
    enum { COUNT = 3000 };
    struct knot **knots = calloc(COUNT, sizeof(struct knot *));
    TIMES(COUNT) knots[i] = calloc(1, sizeof(struct knot) + (size_t)rand_r(&seed) % 200);
    TIMES(COUNT * 2) {
        struct knot *from = knots[rand_r(&seed) % COUNT];
        from->ends[i % 3] = knots[rand_r(&seed) % COUNT];
    }
    TIMES(5) anchors[i] = knots[i];
    explicit_bzero((void *)knots, COUNT * sizeof(struct knot *));
    free((void *)knots);
}

int main(void) {
    tangle(1);
}

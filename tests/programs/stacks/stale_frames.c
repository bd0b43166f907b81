/* A guess of the stack must not be fooled by old return addresses. Here an array of variable length
 * covers a dead frame without writing to it, and ends just where the shorter one did.
 * routes: plugin preload
 * expect: total("allocs", "main", "between", "makes_room") == 5000
 * expect: total("allocs", "main", "makes_room") == 5000 + 3000
 */
#include "case.h"

static char *volatile room_start;

/* Only a caller with no frame pointer is guessed, and an array of variable length needs one. */
FRAME void allocates(void) { CHURN(1, 8); }

FRAME void makes_room(size_t size_bytes) {
    char room[size_bytes];
    room_start = room;
    allocates();
}

FRAME void between(void) {
    char padding[200];
    (void)KEEP(padding);
    makes_room(16);
}

int main(void) {
    size_t size_bytes = 16;
    TIMES(1000) {
        TIMES(5) between();
        char *wanted = room_start;
        TIMES(3) {
            makes_room(size_bytes);
            size_bytes += room_start - wanted;
        }
        REQUIRE(room_start == wanted);
    }
}

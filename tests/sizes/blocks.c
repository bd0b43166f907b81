/* Each function is one case, as in containers.cpp. */
#include "case.h"

volatile int ten = 10, hundred = 100;

FRAME void small_steps(void) {
    int *items = NULL;
    for (int count = 0; count < 2 * hundred; count++) {
        // fix: if (!(count & (count - 1))) items = realloc(items, count ? 8 * count : 4);
        items = realloc(items, (count + 1) * sizeof *items);
        KEEP(items)[count] = count;
    }
    free(items);
}

FRAME void doubling(void) {
    // fix: size_t room = N;
    size_t room = 8;
    char *bytes = malloc(room);
    for (size_t count = 0; count < 10u * hundred; count++) {
        if (count == room) bytes = realloc(bytes, room *= 2);
        KEEP(bytes)[count] = 1;
    }
    free(bytes);
}

FRAME char *grow_by_copy(char *old, size_t old_bytes, size_t new_bytes) {
    char *larger = KEEP((char *)malloc(new_bytes));
    if (old) memcpy(larger, old, old_bytes);
    free(old);
    return larger;
}

FRAME void own_array(void) {
    char *bytes = NULL;
    for (size_t room = 0; room < 10u * hundred;) {
        // fix: size_t wanted = room ? 2 * room : N;
        size_t wanted = room ? 2 * room : 16;
        bytes = grow_by_copy(bytes, room, wanted);
        room = wanted;
    }
    free(bytes);
}

FRAME void line_in_loop(long turns) {
    // fix: for (char *line = malloc(hundred); turns--;) {
    while (turns--) {
        // fix:
        char *line = malloc(hundred);
        if (!KEEP(line)) return;
        // fix:
        free(line);
    }
}

/* Each block grows once, by a little. */
FRAME void one_step(int size) {
    char *block = KEEP((char *)malloc(size));
    block = realloc(block, size + 1);
    free(KEEP(block));
}

FRAME void freed_at_times(long turns) {
    char *best = NULL;
    while (turns--) {
        char *next = KEEP((char *)malloc(hundred));
        if (turns % 3) {
            free(next);
            continue;
        }
        free(best);
        best = next;
    }
    free(best);
}

/* Its sizes double, but no block replaces another. */
FRAME void resize_trials(void) {
    for (int size = 16; size < 20 * hundred; size *= 2) free(KEEP((char *)malloc(size)));
}

int main(void) {
    TIMES(20) small_steps();
    TIMES(300) doubling();
    TIMES(300) own_array();
    line_in_loop(2000);
    TIMES(2000) one_step(20 + i % 300);
    freed_at_times(2000);
    TIMES(300) resize_trials();
}

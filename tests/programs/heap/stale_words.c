/* Words that the program no longer has hide no leak: not in a reused block, in the allocator's free
 * lists, on the stack of a thread that has ended, or where main's frame was.
 * routes: plugin preload
 * cflags: -O0
 * env: ZPROF_HEAP=1
 * expect: total("leaked-bytes", "drops_table") == 300 * 24
 * expect: total("leaked-bytes", "in_thread") == 56
 * expect: own("leaked-bytes", "main") == 32 * 40
 */
#include "case.h"

char *reused;

FRAME void drops_table(void) {
    char **table = malloc(300 * sizeof *table);
    TIMES(300) table[i] = malloc(24);
    free(table);
}

FRAME void *in_thread(void *unused) {
    char **freed = malloc(200);
    freed[9] = malloc(56);
    char *volatile on_stack = freed[9];
    free(freed);
    return on_stack ? unused : NULL;
}

int main(void) {
    drops_table();
    reused = malloc(300 * sizeof(char *));
    IN_THREAD(in_thread);
    char *locals[32];
    TIMES(32) locals[i] = malloc(40);
    return !locals[0];
}

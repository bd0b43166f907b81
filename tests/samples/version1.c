/* What version1.ecoprof recorded. That file stays as it is, so that later readers are held to it.
 * It was made with:
 *   zprof cc --profile-calls -O1 version1.c -o version1
 *   ZPROF_TRACE=all ./version1 */
#include <stdlib.h>
#include <string.h>
#include <zprof.h>

struct entry {
    struct entry *next;
    char text[120];
};

struct entry *entries;
char greeting[120] = "hello";
static volatile size_t text_bytes = sizeof greeting;
static void *volatile sink;

__attribute__((noinline)) static void remember(void) {
    struct entry *entry = malloc(sizeof *entry);
    if (!entry) abort();
    memcpy(entry->text, greeting, text_bytes);
    entry->next = entries;
    entries = entry;
}

__attribute__((noinline)) static void churn(void) {
    sink = malloc(32);
    free(sink);
}

__attribute__((noinline)) static void spin(void) {
    ZPROF_SPAN(ZPROF_JOB, "spin");
    for (volatile long step = 0; step < 50000000;) step = step + 1;
}

int main(void) {
    for (int i = 0; i < 10; i++) remember();
    for (int i = 0; i < 25; i++) churn();
    spin();
    return zprof_snapshot_take("full") == 0;
}

/* A little of everything that the page shows: two threads, spans, and a cache that grows between
 * two heap snapshots. */
#include <pthread.h>
#include <stdlib.h>
#include <zprof.h>

struct entry {
    struct entry *next;
    char *text;
};

struct cache {
    struct entry *first;
};

struct cache *orders;
void *volatile sink;

__attribute__((noinline)) static void remember(int count) {
    for (int i = 0; i < count; i++) {
        struct entry *entry = malloc(sizeof *entry);
        entry->text = malloc(984);
        entry->next = orders->first;
        orders->first = entry;
    }
}

static void *restock(void *unused) {
    zprof_span_begin(ZPROF_JOB, "restock");
    for (int i = 0; i < 7; i++) free(sink = malloc(64));
    zprof_span_end();
    return unused;
}

int main(void) {
    orders = calloc(1, sizeof *orders);
    remember(10);
    zprof_snapshot_take("few");
    pthread_t worker;
    pthread_create(&worker, NULL, restock, NULL);
    pthread_join(worker, NULL);
    zprof_span_begin(ZPROF_MESSAGE, "</script><img onerror=alert(1) src=x>");
    remember(30);
    zprof_span_end();
    zprof_snapshot_take("many");
}

/* Calls a function that the agent hooks, in a loop: hooks_off lock|read|query COUNT. */
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* With a second thread, a lock is a real one. */
static void *rest(void *unused) {
    pause();
    return unused;
}

int main(int argc, char **argv) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t other;
    sqlite3 *database;
    sqlite3_stmt *insert;
    if (argc != 3 || pthread_create(&other, NULL, rest, NULL) != 0) return 2;
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database, "create table readings(value); begin", NULL, NULL, NULL);
    sqlite3_prepare_v2(database, "insert into readings(value) values (1)", -1, &insert, NULL);
    int zeros = open("/dev/zero", O_RDONLY);
    long count = strtol(argv[2], NULL, 10);
    char kind = argv[1][0], byte;
    double start_ns = now_ns();
    for (long i = 0; i < count; i++) {
        if (kind == 'l') pthread_mutex_lock(&lock), pthread_mutex_unlock(&lock);
        if (kind == 'r' && read(zeros, &byte, 1) != 1) return 1;
        if (kind == 'q') sqlite3_step(insert), sqlite3_reset(insert);
    }
    printf("%.2f ns/call\n", (now_ns() - start_ns) / (double)count);
}

/* Takes and releases a lock that nobody else wants: locks mutex|read|write|alone COUNT
 *
 * `alone` is a mutex in a process that has never had a second thread, where glibc is fastest. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static volatile long counter;

static void *do_nothing(void *unused) {
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long count = strtol(argv[2], NULL, 10);
    pthread_t thread;
    if (strcmp(argv[1], "alone") != 0 && pthread_create(&thread, NULL, do_nothing, NULL) == 0)
        pthread_join(thread, NULL);
    int reads = strcmp(argv[1], "read") == 0;
    if (reads || strcmp(argv[1], "write") == 0) {
        while (count--) {
            if (reads)
                pthread_rwlock_rdlock(&rwlock);
            else
                pthread_rwlock_wrlock(&rwlock);
            counter++;
            pthread_rwlock_unlock(&rwlock);
        }
        return 0;
    }
    while (count--) {
        pthread_mutex_lock(&mutex);
        counter++;
        pthread_mutex_unlock(&mutex);
    }
    return 0;
}

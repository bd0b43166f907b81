/* A snapshot works after main has left by pthread_exit.
 * routes: plugin
 * env: ZPROF_HEAP=1
 * expect: total("leaked-bytes", "drops") == 70
 * expect: total("leaked-bytes") == 70
 */
#include "case.h"

static pthread_t first;
void *global;

FRAME void drops(void) { KEEP((char *)malloc(70)); }

static void *outlives(void *unused) {
    pthread_join(first, NULL);
    global = malloc(30);
    drops();
    exit(unused != NULL);
}

int main(void) {
    pthread_t second;
    first = pthread_self();
    pthread_create(&second, NULL, outlives, NULL);
    pthread_exit(NULL);
}

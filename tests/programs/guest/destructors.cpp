/* What destructors free is no leak, and what runs before main belongs to the program.
 * clangs: 19 22
 * routes: plugin cc preload
 * expect: total("alloc-bytes", "acquire") == 3 * 7919
 * expect: total("live-bytes", "acquire") == 0
 * expect: sum(f[0] == "[program]" for f, _ in stacks("allocs", "acquire")) == 1
 */
#include "case.h"

FRAME char *acquire() { return KEEP((char *)malloc(7919)); }

struct Owner {
    char *block = acquire();

    ~Owner() { free(block); }
};

static Owner global;
static pthread_key_t key;

FRAME void *worker(void *unused) {
    thread_local Owner local;
    pthread_setspecific(key, acquire());
    return unused;
}

int main() {
    pthread_t thread;
    pthread_key_create(&key, free);
    pthread_create(&thread, nullptr, worker, nullptr), pthread_join(thread, nullptr);
}

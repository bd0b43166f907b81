/* Two modules in one file: with DEFINE it has the variables, and without it fills them. Each type
 * gets as many blocks as its name says. */
#include <stdlib.h>

#define TYPE(name)                                                                                 \
    struct name {                                                                                  \
        long words[4];                                                                             \
    }
TYPE(one);
TYPE(two);
TYPE(three);
TYPE(four);
TYPE(five);
TYPE(six);

struct settings {
    long version;
    struct four *four;
};

struct server {
    int port;
    struct two *two;
    struct three *threes[3];
    struct settings *settings;
    struct six **table;
    void *untyped;
};

#ifdef DEFINE
struct one *one;
struct server server;
__thread struct five *five;

void *xmalloc(size_t size) {
    return calloc(1, size);
}
#else
extern struct one *one;
extern struct server server;
extern __thread struct five *five;
void *xmalloc(size_t size);

#define TIMES(count) for (volatile int i = 0; i < (count); i++)

int main(void) {
    one = malloc(32);
    TIMES(2) server.two = xmalloc(32);
    TIMES(2) server.threes[i] = xmalloc(32);
    server.threes[2] = xmalloc(32);
    server.settings = xmalloc(2 * sizeof *server.settings);
    TIMES(4) server.settings[1].four = xmalloc(32);
    TIMES(5) five = xmalloc(32);
    server.table = xmalloc(6 * sizeof(void *));
    TIMES(6) server.table[i] = xmalloc(32);
    TIMES(7) server.untyped = xmalloc(32);
}
#endif

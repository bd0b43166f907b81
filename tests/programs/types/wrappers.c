/* A wrapper's block has its caller's type. A pool's chunk, and a block that a function keeps for
 * itself, must not take the type of whoever happened to call.
 * clangs: 19 22
 * expect: {each["name"]: each["allocs"] for each in report()["types"]} == {
 *     "plain": 1, "nested": 2, "prefixed": 3, "hooked": 4, "foreign": 5, "returned": 6, "chunk": 1,
 *     "[unknown type in from_raw_pool]": 1, "[unknown type in main]": 7,
 *     "[unknown type in look_up]": 8, "[unknown type in ambiguous]": 9, 
 *     "[unknown type in through_cast]": 10}
 * expect: {each["name"]: each["function"] for each in report("--allocations")["types_by_function"]
 *     }.items() >= {"nested": "main", "foreign": "main", "returned": "make_returned"}.items()
 * library: foreign
 * cflags: -L. -lforeign -Wl,-rpath,.
 */
#include "case.h"

__attribute__((malloc, alloc_size(1))) void *foreign_malloc(size_t size);
void *look_up(size_t key);

#ifdef LIBRARY
FRAME void *foreign_malloc(size_t size) { return KEEP((char *)malloc(size)); }

FRAME void *look_up(size_t key) {
    static long found[4];
    (void)KEEP((char *)malloc(key));
    return found;
}
#else

#define TYPE(name)                                                                                 \
    struct name {                                                                                  \
        long words[4];                                                                             \
    }
TYPE(plain);
TYPE(nested);
TYPE(prefixed);
TYPE(hooked);
TYPE(foreign);
TYPE(returned);
TYPE(real);
TYPE(wrong);

__attribute__((noinline)) void *xmalloc(size_t size) {
    void *block = malloc(size);
    if (!block) abort();
    return block;
}

static inline void *xcalloc(size_t count, size_t size) {
    void *block = xmalloc(count * size);
    memset(block, 0, count * size);
    return block;
}

FRAME void *zmalloc(size_t size) {
    struct header {
        size_t size, unused;
    } *header = xmalloc(sizeof *header + size);

    header->size = size;
    return header + 1;
}

void *(*volatile hook)(size_t) = xmalloc;

__attribute__((noinline)) struct returned *make_returned(void) {
    return xmalloc(sizeof(struct returned));
}

FRAME void *from_pool(size_t size) {
    static struct chunk {
        size_t used;
        char bytes[];
    } * newest;

    if (newest) return newest->bytes + (newest->used += size);
    struct chunk *chunk = calloc(1, sizeof *chunk + (size > 4096 ? size : 4096));
    newest = chunk;
    return chunk->bytes;
}

FRAME void *from_raw_pool(size_t size) {
    static void *newest;
    if (size < 4096) size = 4096;
    void *chunk = malloc(size);
    newest = chunk;
    (void)KEEP(&newest);
    return chunk;
}

struct {
    struct plain *plain;
    struct wrong *wrong;
} either;

FRAME void ambiguous(long which) {
    void *block = malloc(32);
    if (which)
        either.plain = block;
    else
        either.wrong = block;
    (void)KEEP(&either);
}

typedef struct {
    struct wrong *link;
} base;

struct other {
    struct real *link;
};

/* After the cast, the field at offset 0 is not base's. */
FRAME void through_cast(base *object) { ((struct other *)object)->link = malloc(32); }

int main(void) {
    (void)KEEP((struct plain *)xmalloc(32));
    TIMES(2) (void)KEEP((struct nested *)xcalloc(3, 32));
    TIMES(3) (void)KEEP((struct prefixed *)zmalloc(32));
    TIMES(4) (void)KEEP((struct hooked *)hook(32));
    TIMES(5) (void)KEEP((struct foreign *)foreign_malloc(32));
    TIMES(6) (void)KEEP(make_returned());
    TIMES(2) (void)KEEP((struct wrong *)from_pool(32));
    (void)KEEP((struct wrong *)from_raw_pool(32));
    TIMES(7) __asm__ volatile("" : : "r"(xmalloc(32)));
    TIMES(8) (void)KEEP((struct wrong *)look_up(32));
    TIMES(9) ambiguous(i % 2);
    struct other other;
    TIMES(10) through_cast(KEEP((base *)&other));
}
#endif

/* In C a block has the type of what first receives it.
 * clangs: 19 22
 * expect: {each["name"]: each["allocs"] for each in report()["types"]} == {
 *     "local": 1, "field": 2, "global": 3, "returned": 4, "element": 5, "element*": 1,
 *     "output": 6, "aligned": 7, "nameless": 8, "parameter": 9, "first": 10, "second": 11,
 *     "left": 12, "right": 12, "per_thread": 13, "char": 14, "double": 15, "assigned": 16,
 *     "built": 17}
 * expect: row("types", "double")["live_bytes"] == 15 * 8
 */
#include "case.h"

#define TYPE(name)                                                                                 \
    struct name {                                                                                  \
        long words[4];                                                                             \
    }
TYPE(local);
TYPE(field);
TYPE(global);
TYPE(returned);
TYPE(element);
TYPE(output);
TYPE(aligned);
TYPE(parameter);
TYPE(first);
TYPE(second);
TYPE(left);
TYPE(right);
TYPE(per_thread);
TYPE(assigned);
TYPE(built);

typedef struct {
    int id;
} nameless;

typedef struct {
    struct left *left;
    struct right *right;

    struct {
        int count;
        struct field *fields[2];
    } inner;
    struct element **elements;
    struct first *first;
    struct second *second;
} owner;

struct global *global;
__thread struct per_thread *per_thread;

FRAME struct returned *make_returned(void) { return malloc(32); }

FRAME void make_output(struct output **out) { *out = malloc(32); }

FRAME void take(struct parameter *given) { (void)KEEP(given); }

struct literal {
    long count;
    struct assigned *assigned;
    struct built *built;
};

FRAME void assign(struct literal *literal) { *literal = (struct literal){.assigned = malloc(32)}; }

FRAME struct literal build(void) { return (struct literal){.built = malloc(32)}; }

/* One untyped variable serves two blocks, and one macro makes two calls in one place. */
FRAME void reuse(owner *holder, long round) {
    void *untyped = malloc(32);
    holder->second = untyped;
    if (round == 10) return;
    untyped = malloc(32);
    holder->first = untyped;
}

#define MAKE_PAIR(holder) ((holder)->left = malloc(32), (holder)->right = malloc(32))

FRAME void fill(owner *holder) {
    TIMES(2) holder->inner.fields[i] = malloc(32);
    holder->elements = calloc(5, sizeof *holder->elements);
    TIMES(5) holder->elements[i] = malloc(32);
    TIMES(11) reuse(holder, i);
    TIMES(12) MAKE_PAIR(holder), (void)KEEP(holder);
}

int main(void) {
    owner holder;
    fill(KEEP(&holder));
    const struct local *local = malloc(32);
    (void)KEEP(local);
    TIMES(3) global = malloc(32), (void)KEEP(&global);
    TIMES(4) (void)KEEP(make_returned());
    struct output *output;
    TIMES(6) make_output(KEEP(&output));
    struct aligned *aligned;
    TIMES(7) REQUIRE(posix_memalign((void **)&aligned, 64, 32) == 0 && KEEP(aligned));
    TIMES(8) (void)KEEP((nameless *)malloc(32));
    TIMES(9) take(malloc(32));
    TIMES(13) per_thread = malloc(32), (void)KEEP(&per_thread);
    TIMES(14) (void)KEEP(strdup(KEEP("text")));
    struct literal literal;
    TIMES(16) assign(KEEP(&literal));
    TIMES(17) literal = build(), (void)KEEP(&literal);
    double *growing = NULL;
    TIMES(15) growing = realloc(growing, (i + 1) * sizeof *growing), (void)KEEP(growing);
}

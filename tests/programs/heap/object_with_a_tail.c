/* A block whose size is no multiple of its type's is one object and a tail, and no array.
 * routes: plugin
 * env: ZPROF_HEAP=1
 * expect: {each["size"]: each["held_by"] for each in report()["heap"]["largest"] if each["size"] > 999}
 *     == {1001: "head -> state.text -> char", 1002: "head -> state+32 -> char",
 *         1003: "array -> state.text -> char", 1004: "flexible -> list.items[] -> char"}
 * expect: [(each["elements"], each["held_by"]) for each in report()["heap"]["collections"]]
 *     == [(3, "array -> state")]
 */
#include "case.h"

struct state {
    long number;
    char *text;
    long other;
};

struct list {
    long count, room;
    char *items[];
};
struct state *head, *array;
struct list *flexible;

FRAME char *makes_text(size_t size) { return malloc(size); }

int main(void) {
    head = calloc(1, 80);
    head->text = makes_text(1001);
    ((char **)head)[4] = makes_text(1002);
    array = calloc(3, sizeof *array);
    array[2].text = makes_text(1003);
    flexible = calloc(1, sizeof *flexible + 5 * sizeof(char *));
    flexible->items[4] = makes_text(1004);
}

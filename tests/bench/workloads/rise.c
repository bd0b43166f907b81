/* rise BLOCKS BYTES SNAPSHOTS: builds a list, takes that many snapshots of it, and frees it. */
#include <stdlib.h>
#include <string.h>
#include <zprof.h>

struct block {
    struct block *next;
} *volatile first;

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    size_t size_bytes = strtoul(argv[2], NULL, 10);
    for (size_t left = strtoul(argv[1], NULL, 10); left; left--) {
        struct block *block = memset(malloc(size_bytes), 1, size_bytes);
        block->next = first;
        first = block;
    }
    for (size_t left = strtoul(argv[3], NULL, 10); left; left--)
        if (!zprof_snapshot_take("top")) return 1;
    for (struct block *next; first; first = next) {
        next = first->next;
        free(first);
    }
    return 0;
}

/* Fills a heap with small blocks of varied sizes, and keeps them.
 *
 *   large_heap MEGABYTES */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words) {
    size_t wanted_bytes = (count > 1 ? strtoul(words[1], NULL, 10) : 1000) * 1000000, blocks = 0;
    for (size_t held_bytes = 0; held_bytes < wanted_bytes; blocks++) {
        size_t size_bytes = 16 + blocks * 37 % 224;
        char *block = malloc(size_bytes);
        if (!block) return 1;
        memset(block, 1, size_bytes);
        __asm__ volatile("" : : "r"(block) : "memory");
        held_bytes += size_bytes;
    }
    printf("%zu blocks\n", blocks);
}

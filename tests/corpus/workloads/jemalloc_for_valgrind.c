/* Sends Redis's calls of its bundled jemalloc to malloc, where Valgrind can count them. Redis uses
 * a block's spare room, so each request is rounded up to jemalloc's size class. It then makes the
 * same calls as with jemalloc. */
#include <malloc.h>
#include <stdlib.h>

size_t je_nallocx(size_t size_bytes, int flags);

static size_t rounded(size_t size_bytes) {
    return je_nallocx(size_bytes ? size_bytes : 1, 0);
}

void *__wrap_je_malloc(size_t size_bytes) {
    return malloc(rounded(size_bytes));
}

void *__wrap_je_calloc(size_t count, size_t size_bytes) {
    return calloc(1, rounded(count * size_bytes));
}

void *__wrap_je_realloc(void *block, size_t size_bytes) {
    return realloc(block, rounded(size_bytes));
}

void __wrap_je_free(void *block) {
    free(block);
}

size_t __wrap_je_malloc_usable_size(void *block) {
    return malloc_usable_size(block);
}

/* Allocation that cannot fail, and growth by doubling. */
#include "containers/array.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_ARRAY_BYTES ((size_t)32 << 20)

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

static void *checked(void *memory) {
    if (memory) return memory;
    fputs("zprof: out of memory; free some, or raise the limit (ulimit -v)\n", stderr);
    exit(1);
}

void *zp_allocate(size_t count, size_t item_bytes) {
    char *items = checked(calloc(count ? count : 1, item_bytes));
    /* Large tables are mostly read at random, where small pages cost a TLB miss each time. */
    size_t size = count * item_bytes, skipped = -(uintptr_t)items % HUGE_PAGE_BYTES;
    if (size >= 2 * HUGE_PAGE_BYTES)
        madvise(items + skipped, (size - skipped) & -HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return items;
}

void *zp_reallocate(void *items, size_t count, size_t item_bytes) {
    return checked(reallocarray(items, count ? count : 1, item_bytes));
}

char *zp_format_list(const char *format, va_list arguments) {
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *zp_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = zp_format_list(format, arguments);
    va_end(arguments);
    return text;
}

/* Such an array has a mapping of its own. All of it is advised, or realloc could not move it. */
static void use_huge_pages(char *items) {
    size_t lead_bytes = (uintptr_t)items % (size_t)getpagesize();
    madvise(items - lead_bytes, lead_bytes + malloc_usable_size(items), MADV_HUGEPAGE);
}

void *zp_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes) {
    if (wanted <= *capacity) return items;
    size_t doubled = *capacity ? *capacity * 2 : 16;
    *capacity = wanted > doubled ? wanted : doubled;
    items = zp_reallocate(items, *capacity, item_bytes);
    if (*capacity * item_bytes >= HUGE_ARRAY_BYTES) use_huge_pages(items);
    return items;
}

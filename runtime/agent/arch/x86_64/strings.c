/* Those of the agent's string functions (base/strings.c) that are worth writing for the processor.
 */
#include <emmintrin.h>
#include <stddef.h>
#include <stdint.h>

/* Copies the first and the last `type` of the bytes, which may overlap each other. */
#define COPY_ENDS(type)                                                                            \
    do {                                                                                           \
        typedef type __attribute__((aligned(1), may_alias)) piece;                                 \
        piece first = *(const piece *)from,                                                        \
              last = ((const piece *)((const char *)from + size))[-1];                             \
        *(piece *)to = first;                                                                      \
        ((piece *)((char *)to + size))[-1] = last;                                                 \
    } while (0)

/* rep movsb is slow to start, and most of the agent's copies are short. */
static void copy_short(void *to, const void *from, size_t size) {
    if (size >= 16)
        COPY_ENDS(__m128i);
    else if (size >= 8)
        COPY_ENDS(uint64_t);
    else if (size >= 4)
        COPY_ENDS(uint32_t);
    else if (size >= 2)
        COPY_ENDS(uint16_t);
    else if (size)
        COPY_ENDS(uint8_t);
}

void *memcpy(void *to, const void *from, size_t size) {
    if (size <= 2 * sizeof(__m128i)) {
        copy_short(to, from, size);
        return to;
    }
    void *next = to;
    __asm__ volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(size) : : "memory");
    return to;
}

void *memset(void *to, int byte, size_t size) {
    void *next = to;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
    return to;
}

/* A bit for each of 16 bytes that is `wanted`. */
static unsigned matches(__m128i bytes, int wanted) {
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)wanted)));
}

/* These two read aligned blocks, which never reach into another page. */

void *memchr(const void *bytes, int byte, size_t size) {
    size_t skipped = (uintptr_t)bytes % sizeof(__m128i);
    for (size_t at = 0; at < size; at += sizeof(__m128i) - skipped, skipped = 0) {
        const char *next = (const char *)bytes + at;
        unsigned found = matches(*(const __m128i *)(next - skipped), byte) >> skipped;
        if (found)
            return at + __builtin_ctz(found) < size ? (void *)(next + __builtin_ctz(found)) : NULL;
    }
    return NULL;
}

char *strchrnul(const char *string, int wanted) {
    size_t skipped = (uintptr_t)string % sizeof(__m128i);
    for (;; string += sizeof(__m128i) - skipped, skipped = 0) {
        __m128i bytes = *(const __m128i *)(string - skipped);
        unsigned found = (matches(bytes, wanted) | matches(bytes, 0)) >> skipped;
        if (found) return (char *)string + __builtin_ctz(found);
    }
}

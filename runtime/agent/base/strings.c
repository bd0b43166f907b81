/* The agent's own string functions. It needs them before it can tell libc's from a sanitizer's, and
 * a sample in one of them is plainly the agent's time. They are hidden from the program. The
 * fastest ones are in arch/. */
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t size);
void *memchr(const void *bytes, int byte, size_t size);
char *strchrnul(const char *string, int wanted);

void *memmove(void *to, const void *from, size_t size) {
    if ((uintptr_t)to - (uintptr_t)from >= size) return memcpy(to, from, size);
    while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}

int memcmp(const void *left, const void *right, size_t size) {
    typedef uint64_t word __attribute__((aligned(1), may_alias));
    const unsigned char *a = left, *b = right;
    for (; size >= sizeof(word) && *(const word *)a == *(const word *)b; size -= sizeof(word))
        a += sizeof(word), b += sizeof(word);
    for (; size--; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

size_t strlen(const char *string) {
    return (size_t)(strchrnul(string, '\0') - string);
}

size_t strnlen(const char *string, size_t limit) {
    const char *end = memchr(string, '\0', limit);
    return end ? (size_t)(end - string) : limit;
}

char *strchr(const char *string, int wanted) {
    char *found = strchrnul(string, wanted);
    return *found == (char)wanted ? found : NULL;
}

char *strrchr(const char *string, int wanted) {
    for (size_t at = strlen(string) + 1; at--;)
        if (string[at] == (char)wanted) return (char *)string + at;
    return NULL;
}

int strncmp(const char *left, const char *right, size_t limit) {
    for (; limit; limit--, left++, right++)
        if (*left != *right || !*left) return (unsigned char)*left - (unsigned char)*right;
    return 0;
}

int strcmp(const char *left, const char *right) {
    return strncmp(left, right, SIZE_MAX);
}

char *strstr(const char *string, const char *wanted) {
    for (size_t length = strlen(wanted); strncmp(string, wanted, length) != 0; string++)
        if (!*string) return NULL;
    return (char *)string;
}

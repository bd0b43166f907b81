/* String functions for the bootstrap, which cannot link libc's. */
#include "freestanding.h"

size_t zp_text_length(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

const char *zp_text_after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++) return NULL;
    return text;
}

bool zp_text_contains(const char *text, const char *part) {
    for (; *text; text++)
        if (zp_text_after(text, part)) return true;
    return false;
}

char *zp_text_put(char *to, const char *text) {
    while (*text) *to++ = *text++;
    *to = '\0';
    return to;
}

const char *zp_environment_find(char **environment, const char *prefix) {
    for (; environment && *environment; environment++) {
        const char *value = zp_text_after(*environment, prefix);
        if (value) return value;
    }
    return NULL;
}

/* What libc lacks for strings: tests of their ends, and a list that owns them. */
#ifndef ZP_CONTAINERS_STRINGS_H
#define ZP_CONTAINERS_STRINGS_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"

static inline bool zp_starts_with(const char *text, const char *prefix) {
    /* The first letter spares most callers the call. */
    return (!*prefix || *text == *prefix) && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool zp_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

/* The part of `path` after its last slash. */
static inline const char *zp_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

typedef ZP_ARRAY(char *) zp_strings;

/* Frees each string too, and leaves the list empty. */
static inline void zp_strings_free(zp_strings *strings) {
    for (size_t i = 0; i < strings->count; i++) free(strings->items[i]);
    free((void *)strings->items);
    *strings = (zp_strings){0};
}

#endif

/* Builds paths and messages without stdio or malloc. All signal-safe. */
#ifndef ZP_AGENT_TEXT_H
#define ZP_AGENT_TEXT_H

#include "base/system.h"

#include <string.h>

typedef struct {
    char *chars; /* always ends with NUL */
    size_t capacity, length;
    bool overflowed;
} zp_text;

/* An empty text in a char array. */
#define ZP_TEXT(array) zp_text_in(array, sizeof(array))
zp_text zp_text_in(char *chars, size_t capacity);

void zp_text_add_part(zp_text *text, const char *chars, size_t length);
void zp_text_add_number(zp_text *text, uint64_t number);

static inline void zp_text_add(zp_text *text, const char *string) {
    zp_text_add_part(text, string, strlen(string));
}

/* Reads digits in base 10 or 16, and moves `*cursor` past them. */
uint64_t zp_parse_number(const char **cursor, unsigned base);

uint64_t zp_text_digest(const char *chars, size_t length);

const char *zp_base_name(const char *path);

/* Returns what follows `prefix`, or NULL if `string` does not start with it. */
const char *zp_after_prefix(const char *string, const char *prefix);

#endif

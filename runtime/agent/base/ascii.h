/* Classes of characters that, unlike libc's, do not follow the program's locale. */
#ifndef ZP_AGENT_ASCII_H
#define ZP_AGENT_ASCII_H

#include <stdbool.h>
#include <string.h>

static inline bool zp_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool zp_is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline char zp_to_lower(char c) {
    return (char)(zp_is_upper(c) ? c + 'a' - 'A' : c);
}

static inline bool zp_is_letter(char c) {
    return zp_to_lower(c) >= 'a' && zp_to_lower(c) <= 'z';
}

static inline bool zp_is_hex(char c) {
    return zp_is_digit(c) || (zp_to_lower(c) >= 'a' && zp_to_lower(c) <= 'f');
}

/* Whether the characters, in either case, begin with `prefix`, which is in lower case. */
__attribute__((always_inline)) static inline bool zp_begins_with(const char *chars, size_t length,
                                                                 const char *prefix) {
    if (length < strlen(prefix)) return false;
#pragma GCC unroll 20 /* a literal prefix then takes one comparison for each character */
    for (size_t i = 0; i < strlen(prefix); i++)
        if ((chars[i] | (zp_is_letter(prefix[i]) ? 'a' - 'A' : 0)) != prefix[i]) return false;
    return true;
}

#endif

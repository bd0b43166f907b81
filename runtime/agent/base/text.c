#include "base/text.h"

#include <string.h>

zp_text zp_text_in(char *chars, size_t capacity) {
    chars[0] = '\0';
    return (zp_text){.chars = chars, .capacity = capacity};
}

void zp_text_add_part(zp_text *text, const char *chars, size_t length) {
    size_t room = text->capacity - 1 - text->length;
    if (length > room) {
        length = room;
        text->overflowed = true;
    }
    memcpy(text->chars + text->length, chars, length);
    text->length += length;
    text->chars[text->length] = '\0';
}

void zp_text_add_number(zp_text *text, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    zp_text_add_part(text, digits + first, sizeof digits - first);
}

uint64_t zp_parse_number(const char **cursor, unsigned base) {
    for (uint64_t number = 0;; ++*cursor) {
        char next = **cursor;
        unsigned digit = next >= '0' && next <= '9'   ? (unsigned)(next - '0')
                         : next >= 'a' && next <= 'f' ? (unsigned)(next - 'a' + 10)
                                                      : base;
        if (digit >= base) return number;
        number = number > (UINT64_MAX - digit) / base ? UINT64_MAX : number * base + digit;
    }
}

uint64_t zp_text_digest(const char *chars, size_t length) {
    uint64_t digest = zp_mix(0, length), word = 0;
    if (length < sizeof word) {
        while (length) word = word << 8 | (unsigned char)chars[--length];
    } else {
        const char *last = chars + length - sizeof word; /* may overlap the word before it */
        for (; chars < last; chars += sizeof word) {
            memcpy(&word, chars, sizeof word);
            digest = zp_mix(digest, word);
        }
        memcpy(&word, last, sizeof word);
    }
    return zp_mix(zp_mix(digest, word), 0);
}

const char *zp_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *zp_after_prefix(const char *string, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(string, prefix, length) == 0 ? string + length : NULL;
}

#include "features/redaction/route.h"

#include "base/ascii.h"

#include <string.h>

#define LONGEST_METHOD 20
#define LONGEST_WORD 48
#define LONGEST_EXTENSION 5
#define LEAST_HASH_DIGITS 12
#define LEAST_TOKEN_LENGTH 16
/* How often a token goes from digits to letters or between cases, at least, per 16 characters. */
#define TOKEN_CHANGES_PER_16 6
#define REST "/..."

enum { DIGIT = 1, UPPER = 2, LOWER = 4, HEX_LETTER = 8, PUNCTUATION = 16 };

/* 0 for a character that a name in a path does not have. */
static const uint8_t classes[UINT8_MAX + 1] = {
    ['0' ... '9'] = DIGIT, ['A' ... 'F'] = UPPER | HEX_LETTER,
    ['G' ... 'Z'] = UPPER, ['a' ... 'f'] = LOWER | HEX_LETTER,
    ['g' ... 'z'] = LOWER, ['(' ... '.'] = PUNCTUATION, /* ( ) * + , - . */
    ['_'] = PUNCTUATION,   ['~'] = PUNCTUATION,
    [':'] = PUNCTUATION,   ['!'] = PUNCTUATION,
    ['$'] = PUNCTUATION,
};

static unsigned class_of(char c) {
    return classes[(unsigned char)c];
}

static bool looks_random(const char *chars, size_t length, bool has_digits) {
    size_t changes = 0;
    for (size_t i = 1; i < length; i++) {
        unsigned before = class_of(chars[i - 1]) & (DIGIT | UPPER | LOWER);
        unsigned now = class_of(chars[i]) & (DIGIT | UPPER | LOWER);
        changes += now && before && now != before;
    }
    return changes * 16 >= length * (has_digits ? TOKEN_CHANGES_PER_16 : TOKEN_CHANGES_PER_16 + 3);
}

/* A number, a date, a UUID, a hash, a random token, or text that someone typed. */
static bool is_id(const char *chars, size_t length) {
    size_t digits = 0, hex_letters = 0;
    bool has_other_letters = false;
    for (size_t i = 0; i < length; i++) {
        unsigned class = class_of(chars[i]);
        if (!class) return true;
        digits += class == DIGIT;
        hex_letters += (class & HEX_LETTER) != 0;
        has_other_letters |= class == UPPER || class == LOWER;
    }
    if (!has_other_letters &&
        ((digits && !hex_letters) || digits + hex_letters >= LEAST_HASH_DIGITS))
        return true;
    if (length < LEAST_TOKEN_LENGTH) return false;
    return length > LONGEST_WORD || digits >= LEAST_HASH_DIGITS ||
           looks_random(chars, length, digits);
}

/* The length without an ending like ".json". */
static size_t stem_length(const char *chars, size_t length) {
    size_t stem = length;
    while (stem && length - stem < LONGEST_EXTENSION && class_of(chars[stem - 1]) & LOWER) stem--;
    return stem > 1 && stem < length && chars[stem - 1] == '.' ? stem - 1 : length;
}

static void add_segment(zp_text *route, const char *chars, size_t length) {
    const char *parameters = memchr(chars, ';', length);
    if (parameters) length = (size_t)(parameters - chars);
    size_t stem = stem_length(chars, length);
    zp_text_add(route, "/");
    if (!is_id(chars, stem)) {
        zp_text_add_part(route, chars, length);
        return;
    }
    zp_text_add(route, ":id");
    if (stem < length && !memchr(chars, '@', stem) && !memchr(chars, '%', stem))
        zp_text_add_part(route, chars + stem, length - stem);
}

/* `at` is on a slash. */
static void add_path(zp_text *route, const char *at, const char *end, bool is_cut) {
    size_t room = sizeof "/" + LONGEST_WORD + LONGEST_EXTENSION + sizeof REST;
    while (at < end) {
        const char *start = at + 1;
        at = memchr(start, '/', (size_t)(end - start));
        if ((!at && is_cut) || route->length + room > route->capacity) {
            zp_text_add(route, REST);
            return;
        }
        if (!at) at = end;
        add_segment(route, start, (size_t)(at - start));
    }
}

/* In "http://user:password@host/path", the path. */
static const char *skip_authority(const char *at, const char *end) {
    size_t length = (size_t)(end - at);
    if (zp_begins_with(at, length, "http://"))
        at += strlen("http://");
    else if (zp_begins_with(at, length, "https://"))
        at += strlen("https://");
    else
        return NULL;
    while (at < end && *at != '/') at++;
    return at;
}

static const char *end_of_path(const char *at, const char *limit) {
    while (at < limit && *at != '?' && *at != '#' && *at != ' ') at++;
    return at;
}

bool zp_route_from(const char *line, size_t length, bool is_cut, zp_text *route) {
    size_t method = 0;
    while (method < length && (zp_is_upper(line[method]) || line[method] == '-')) method++;
    if (!method || method > LONGEST_METHOD || method + 1 >= length || line[method] != ' ')
        return false;
    zp_text_add_part(route, line, method);
    if (zp_begins_with(line, length, "connect ")) return true;

    const char *at = line + method + 1, *end = end_of_path(at, line + length);
    if (end - at == 1 && *at == '*') {
        zp_text_add(route, " *");
        return true;
    }
    if (*at != '/') at = skip_authority(at, end);
    if (!at) return false;
    zp_text_add(route, at == end ? " /" : " ");
    add_path(route, at, end, is_cut && end == line + length);
    return true;
}

bool zp_route_from_name(const char *name, zp_text *route) {
    size_t length = strlen(name);
    const char *end = end_of_path(name, name + length);
    const char *path = *name == '/' ? name : skip_authority(name, end);
    if (!path) return zp_route_from(name, length, false, route);
    if (path == end) zp_text_add(route, "/");
    add_path(route, path, end, false);
    return true;
}

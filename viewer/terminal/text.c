/* Cleans, measures and shortens UTF-8 text. It is decoded here and not by libc, because the result
 * must not depend on the locale. */
#include "terminal/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "containers/array.h"

#define REPLACEMENT "\xef\xbf\xbd"
#define NOT_UTF8 UINT32_MAX

/* Takes one character, or one byte of a bad sequence. */
static uint32_t take_character(const char **text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80) return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) return NOT_UTF8;
    int more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    uint32_t code = bytes[0] & (0x3f >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return NOT_UTF8;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return NOT_UTF8;
    *text += more;
    return code;
}

typedef struct {
    uint32_t first, last;
} range;

static bool is_in(uint32_t code, const range *ranges, size_t count) {
    for (size_t i = 0; i < count && ranges[i].first <= code; i++)
        if (code <= ranges[i].last) return true;
    return false;
}

static char *cleaned(const char *text, bool keep_ascii_controls) {
    static const range harmful[] = {
        {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {NOT_UTF8, NOT_UTF8}};
    char *result = zp_allocate(strlen(text) + 1, strlen(REPLACEMENT)), *end = result;
    while (*text) {
        const char *start = text;
        uint32_t code = take_character(&text);
        if (code < ' ' && !keep_ascii_controls)
            end = stpcpy(end, code == '\t' ? " " : REPLACEMENT);
        else if (is_in(code, harmful, ZP_COUNT_OF(harmful)))
            end = stpcpy(end, REPLACEMENT);
        else
            end = mempcpy(end, start, text - start);
    }
    return zp_reallocate(result, end + 1 - result, 1);
}

char *zp_text_printable(const char *text) {
    return cleaned(text, false);
}

char *zp_text_for_escaping(const char *text) {
    return cleaned(text, true);
}

static size_t take_width(const char **text) {
    static const range wide[] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},  {0xac00, 0xd7a3},
                                 {0xf900, 0xfaff},   {0xfe30, 0xfe6f},  {0xff00, 0xff60},
                                 {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};
    return is_in(take_character(text), wide, ZP_COUNT_OF(wide)) ? 2 : 1;
}

size_t zp_text_width(const char *text) {
    size_t width = 0;
    while (*text) width += take_width(&text);
    return width;
}

size_t zp_text_fitting_bytes(const char *text, size_t width) {
    const char *end = text;
    for (size_t used = 0; *end;) {
        const char *next = end;
        used += take_width(&next);
        if (used > width) break;
        end = next;
    }
    return end - text;
}

char *zp_text_keep_start(const char *text, size_t width) {
    if (zp_text_width(text) <= width) return zp_format("%s", text);
    return zp_format("%.*s…", (int)zp_text_fitting_bytes(text, width - 1), text);
}

char *zp_text_keep_end(const char *text, size_t width) {
    size_t left = zp_text_width(text);
    if (left <= width) return zp_format("%s", text);
    while (left > width - 1) left -= take_width(&text);
    return zp_format("…%s", text);
}

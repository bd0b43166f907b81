/* Reads leak suppressions from text, allowing for what people type and what editors add. */
#include "analysis/heap/suppressions.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LARGEST_FILE_BYTES ((size_t)1 << 20)

/* Tabs, no-break and zero-width spaces, byte order marks and DOS's end of file. */
static const char *const blanks[] = {" ",   "\t", "\f", "\xc2\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf",
                                     "\x1a"};

static char *trimmed(char *text) {
    size_t length = strlen(text);
    for (size_t i = 0; i < ZP_COUNT_OF(blanks);) {
        size_t size = strlen(blanks[i]);
        bool leads = length >= size && memcmp(text, blanks[i], size) == 0;
        bool trails = length >= size && memcmp(text + length - size, blanks[i], size) == 0;
        text += leads ? size : 0;
        length -= leads || trails ? size : 0;
        i = leads || trails ? 0 : i + 1;
    }
    text[length] = '\0';
    return text;
}

static char *unquoted(char *text) {
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0]) return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* Returns what follows "kind:", or NULL. "leak::find" is a function in a namespace. */
static char *after_kind(char *text, const char *kind) {
    if (strncasecmp(text, kind, strlen(kind)) != 0) return NULL;
    char *colon = text + strlen(kind) + strspn(text + strlen(kind), " \t");
    return colon[0] == ':' && colon[1] != ':' ? colon + 1 : NULL;
}

/* Returns "" for a line that has none. A # inside a word is part of it, as in "{lambda#1}". */
static char *pattern_in(char *line) {
    static const char *const other_kinds[] = {"race",
                                              "race_top",
                                              "thread",
                                              "mutex",
                                              "signal",
                                              "deadlock",
                                              "called_from_lib",
                                              "odr_violation",
                                              "vptr",
                                              "interceptor_name",
                                              "interceptor_via_fun",
                                              "interceptor_via_lib"};
    line = trimmed(line);
    char *mark = line;
    while (*mark && (*mark != '#' || (mark > line && mark[-1] != ' ' && mark[-1] != '\t'))) mark++;
    *mark = '\0';
    line = unquoted(trimmed(line));
    for (size_t i = 0; i < ZP_COUNT_OF(other_kinds); i++)
        if (after_kind(line, other_kinds[i])) return line + strlen(line);
    char *rest = after_kind(line, "leak");
    return rest && trimmed(rest)[0] ? unquoted(trimmed(rest)) : line;
}

bool zp_suppressions_add(zp_suppressions *patterns, const char *line, ecoprof_error *error) {
    char *copy = zp_format("%s", line), *pattern = pattern_in(copy);
    const char *fault = NULL;
    if (strcmp(pattern, "{") == 0) fault = "starts a suppression in Valgrind's format";
    if (after_kind(pattern, "leak")) fault = "has no pattern";
    if (fault)
        ecoprof_fail(error, "'%s' %s; write leak:NAME, one to a line", pattern, fault);
    else if (pattern[0])
        ZP_PUSH(patterns, zp_format("%s", pattern));
    free(copy);
    return !fault;
}

/* Returns UTF-8 for free(), or NULL if the bytes are no text. */
static char *as_text(char *bytes, size_t size) {
    bool has_mark = size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    if (!has_mark && !memchr(bytes, '\0', size)) return zp_format("%.*s", (int)size, bytes);
    iconv_t converter = iconv_open("UTF-8", has_mark   ? "UTF-16"
                                            : bytes[0] ? "UTF-16LE"
                                                       : "UTF-16BE");
    if ((intptr_t)converter == -1) return NULL;
    size_t room = 2 * size;
    bool is_wide = has_mark || (size >= 2 && !bytes[0] != !bytes[1]);
    char *text = zp_allocate(room + 1, 1), *out = text;
    is_wide = is_wide && iconv(converter, &bytes, &size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    if (is_wide && text + strlen(text) == out) return text;
    free(text);
    return NULL;
}

static char *read_text(const char *path, ecoprof_error *error) {
    FILE *file = fopen(path, "rbe");
    char *bytes = zp_allocate(LARGEST_FILE_BYTES + 1, 1), *text = NULL;
    size_t size = file ? fread(bytes, 1, LARGEST_FILE_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        ecoprof_fail(error, "cannot read the suppressions in %s: %s; check the name", path,
                     strerror(errno));
    else if (size > LARGEST_FILE_BYTES || !(text = as_text(bytes, size)))
        ecoprof_fail(
            error, "%s is no text file of at most 1 MiB; name one with lines like leak:NAME", path);
    if (file) (void)fclose(file);
    free(bytes);
    return text;
}

bool zp_suppressions_read(zp_suppressions *patterns, const char *path, ecoprof_error *error) {
    char *text = read_text(path, error);
    bool is_read = text != NULL;
    size_t number = 1;
    for (char *line = text, *next; is_read && *line; line = next, number++) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        ecoprof_error cause;
        is_read = zp_suppressions_add(patterns, line, &cause) ||
                  ecoprof_fail(error, "%s:%zu: %s", path, number, cause.message);
    }
    free(text);
    return is_read;
}

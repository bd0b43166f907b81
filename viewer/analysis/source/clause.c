/* Finds a clause with a scanner that knows only brackets, literals and comments. */
#include "analysis/source/clause.h"

#include <ctype.h>
#include <string.h>

static size_t skip_blanks(const char *line, size_t at) {
    while (isspace((unsigned char)line[at])) at++;
    return at;
}

/* Steps over one character, or over a whole literal or block comment. */
static size_t step(const char *line, size_t at) {
    char first = line[at];
    if (first == '/' && line[at + 1] == '*') {
        const char *close = strstr(line + at + 2, "*/");
        return close ? (size_t)(close + 2 - line) : strlen(line);
    }
    bool separates_digits = first == '\'' && at > 0 && isxdigit((unsigned char)line[at - 1]);
    if ((first != '"' && first != '\'') || separates_digits) return at + 1;
    for (at++; line[at] && line[at] != first; at++)
        if (line[at] == '\\' && line[at + 1]) at++;
    return line[at] ? at + 1 : at;
}

static bool opens_comment(const char *at, char second) {
    return at[0] == '/' && at[1] == second;
}

static size_t end_of_code(const char *line) {
    size_t end = 0;
    for (size_t at = 0, next; line[at] && !opens_comment(line + at, '/'); at = next) {
        next = step(line, at);
        if (!isspace((unsigned char)line[at]) && !opens_comment(line + at, '*')) end = next;
    }
    return end;
}

/* The first of `stops` that is outside any bracket opened from `at` on, or `end`. */
static size_t find_outside_brackets(const char *line, size_t at, size_t end, const char *stops) {
    for (size_t open = 0; at < end; at = step(line, at)) {
        at += strcspn(line + at, "()[]{}:;?/'\"");
        if (at >= end) break;
        if (line[at] == ':' && line[at + 1] == ':')
            at++;
        else if (open == 0 && strchr(stops, line[at]))
            return at;
        else if (strchr("([{", line[at]))
            open++;
        else if (strchr(")]}", line[at]) && open > 0)
            open--;
    }
    return end;
}

static size_t skip_word(const char *line, size_t at, const char *word) {
    size_t length = strlen(word);
    if (strncmp(line + at, word, length) != 0) return at;
    bool goes_on = isalnum((unsigned char)line[at + length]) || line[at + length] == '_';
    return goes_on ? at : skip_blanks(line, at + length);
}

/* Just past the "(" of a head such as "} else if (", or 0 if none starts at `at`. */
static size_t inside_of_head(const char *line, size_t at) {
    static const char *const keywords[] = {"for", "if", "while", "switch"};
    if (line[at] == '}') at = skip_blanks(line, at + 1);
    at = skip_word(line, at, "else");
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        size_t next = skip_word(line, at, keywords[i]);
        if (next > at && line[next] == '(') return next + 1;
    }
    return 0;
}

static zp_clause trimmed(const char *line, size_t start, size_t end) {
    start = skip_blanks(line, start);
    while (end > start + 1 && strchr("; \t", line[end - 1])) end--;
    return (zp_clause){start, end > start ? end - start : 0, false};
}

static zp_clause clause_of_head(const char *line, size_t start, size_t inside, size_t close,
                                size_t end, size_t position) {
    size_t colon = find_outside_brackets(line, inside, close, ":;?");
    if (colon == close || line[colon] != ':')
        return trimmed(line, start, close < end ? close + 1 : end);
    if (position > colon) return trimmed(line, colon + 1, close);
    return (zp_clause){start, colon + 1 - start, true};
}

/* In "} catch (...) {", the brace is where the block before runs its destructors. */
static bool closes_block_before_next(const char *line, size_t at) {
    if (line[at] != '}') return false;
    size_t next = skip_blanks(line, at + 1);
    return skip_word(line, next, "catch") > next || skip_word(line, next, "else") > next;
}

zp_clause zp_clause_at(const char *line, size_t column) {
    size_t end = end_of_code(line), position = column - 1;
    if (column > 0 && position < end && closes_block_before_next(line, position))
        return (zp_clause){position, 1, false};
    for (size_t start = skip_blanks(line, 0); column > 0 && start <= position && start < end;) {
        size_t inside = inside_of_head(line, start);
        size_t stop = inside ? find_outside_brackets(line, inside, end, ")")
                             : find_outside_brackets(line, start, end, ";");
        if (position <= stop && position < end)
            return inside ? clause_of_head(line, start, inside, stop, end, position)
                          : trimmed(line, start, stop);
        if (stop == end) break;
        start = skip_blanks(line, stop + 1);
        if (inside && line[start] == '{') start = skip_blanks(line, start + 1);
    }
    return trimmed(line, 0, end);
}

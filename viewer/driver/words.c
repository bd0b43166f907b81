/* Lists of words, and their spelling as one quoted line. */
#include "driver/words.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void adopt(zp_words *words, char *word) {
    ZP_RESERVE(words, words->count + 2);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void zp_words_add_all(zp_words *words, const char *const *list) {
    for (; *list; list++) adopt(words, zp_format("%s", *list));
}

void zp_words_append(zp_words *words, const zp_words *more) {
    for (size_t i = 0; i < more->count; i++) ZP_WORDS_ADD(words, more->items[i]);
}

void zp_words_add_format(zp_words *words, const char *format, ...) {
    va_list values;
    va_start(values, format);
    adopt(words, zp_format_list(format, values));
    va_end(values);
}

/* Copies the word at `text` without its quotes, and returns its end. */
static const char *unquote(const char *text, char *word) {
    char quote = 0;
    for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1])
            *word++ = *++text;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return text;
}

void zp_words_add_split(zp_words *words, const char *text) {
    char *word = zp_allocate(strlen(text) + 1, 1);
    for (;;) {
        while (isspace((unsigned char)*text)) text++;
        if (!*text) break;
        text = unquote(text, word);
        ZP_WORDS_ADD(words, word);
    }
    free(word);
}

static bool needs_quotes(const char *word) {
    for (const char *letter = word; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("-_=+./,:@", *letter)) return true;
    return !*word;
}

static char *put_quoted(char *end, const char *word) {
    *end++ = '\'';
    for (; *word; word++) {
        if (*word == '\'')
            end = stpcpy(end, "'\"'\"'");
        else
            *end++ = *word;
    }
    *end++ = '\'';
    return end;
}

char *zp_words_join(const zp_words *words) {
    size_t most_bytes = 1;
    for (size_t i = 0; i < words->count; i++) most_bytes += 5 * strlen(words->items[i]) + 3;
    char *line = zp_allocate(most_bytes, 1);
    char *end = line;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (i > 0) *end++ = ' ';
        end = needs_quotes(word) ? put_quoted(end, word) : stpcpy(end, word);
    }
    return line;
}

bool zp_word_matches(const char *word, const char *patterns) {
    while (*patterns) {
        char pattern[64];
        size_t length = strcspn(patterns, " ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (fnmatch(pattern, word, 0) == 0) return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

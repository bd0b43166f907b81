/* A growing command line or environment, always ready for exec. All zero is empty. */
#ifndef ZP_DRIVER_WORDS_H
#define ZP_DRIVER_WORDS_H

#include <stdbool.h>

#include "containers/strings.h"

/* Once it has a word, a NULL follows the last. zp_strings_free releases it. */
typedef zp_strings zp_words;

/* Each copies what it is given. */
#define ZP_WORDS_ADD(words, ...) zp_words_add_all(words, (const char *const[]){__VA_ARGS__, NULL})
void zp_words_add_all(zp_words *words, const char *const *list);
void zp_words_append(zp_words *words, const zp_words *more);
__attribute__((format(printf, 2, 3))) void zp_words_add_format(zp_words *words, const char *format,
                                                               ...);

/* Adds the words of `text`, which is split as a response file is: by blanks, with quotes and
 * backslashes. */
void zp_words_add_split(zp_words *words, const char *text);

/* One line that a shell would split into these words. The caller frees it. */
char *zp_words_join(const zp_words *words);

/* Whether `word` matches one of `patterns`: shell globs, with a space between them. */
bool zp_word_matches(const char *word, const char *patterns);

#endif

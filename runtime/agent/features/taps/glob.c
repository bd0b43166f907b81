#include "features/taps/glob.h"

#include <string.h>

/* `set` is just after a [. Returns what follows its ], or NULL if it has none. */
static const char *read_set(const char *set, unsigned char wanted, bool *matches) {
    bool is_negated = *set == '!' || *set == '^', has = false;
    const char *first = set + is_negated, *at = first;
    for (; *at && (*at != ']' || at == first); at++) {
        unsigned char low = (unsigned char)*at;
        if (at[1] == '-' && at[2] && at[2] != ']') at += 2;
        has |= low <= wanted && wanted <= (unsigned char)*at;
    }
    *matches = has != is_negated;
    return *at ? at + 1 : NULL;
}

/* Returns the rest of the glob if its first item matches the character, or NULL. */
static const char *match_one(const char *glob, char wanted) {
    bool matches;
    const char *rest = *glob == '[' ? read_set(glob + 1, (unsigned char)wanted, &matches) : NULL;
    if (rest) return matches ? rest : NULL;
    if (*glob == '?') return glob + 1;
    if (*glob == '\\' && glob[1]) glob++;
    return *glob == wanted ? glob + 1 : NULL;
}

/* Only the last * ever needs to take more. */
bool zp_glob_matches(const char *glob, const char *text) {
    const char *after_star = NULL, *star_end = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            star_end = text;
        } else if ((glob = match_one(glob, *text))) {
            text++;
        } else if (after_star) {
            glob = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    while (*glob == '*') glob++;
    return !*glob;
}

bool zp_glob_matches_tail(const char *glob, const char *text, char separator) {
    while (!zp_glob_matches(glob, text)) {
        text = strchr(text, separator);
        if (!text++) return false;
    }
    return true;
}

/* One table of build options feeds the parser and its error message. */
#include "options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_FIELD ((size_t)-1)
#define FIELD(name) offsetof(zp_options, name)

typedef struct {
    const char *name;
    const char *value_name; /* if set, the field is a zp_option_values; otherwise a bool */
    size_t field;
    bool implies_calls;
} option;

static const option table[] = {
    {"--profile", NULL, NO_FIELD, false},
    {"--profile-calls", NULL, FIELD(calls), true},
    {"--profile-stdlib", NULL, FIELD(stdlib), true},
    {"--profile-only", "GLOB", FIELD(only), true},
    {"--profile-skip", "GLOB", FIELD(skip), true},
    {"--tap", "GLOB=CATEGORY", FIELD(taps), false},
};
#define OPTION_COUNT (sizeof table / sizeof *table)

typedef struct {
    char *rest;
    bool open_quote;
} scanner;

/* Unquotes the next word in place. Returns NULL at the end. */
static char *next_word(scanner *in) {
    while (isspace((unsigned char)*in->rest)) in->rest++;
    if (!*in->rest) return NULL;
    char *word = in->rest, *from = word, *to = word, quote = '\0';
    for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == quote) {
            quote = '\0';
        } else if (!quote && (*from == '\'' || *from == '"')) {
            quote = *from;
        } else {
            if (*from == '\\' && from[1] && (!quote || (quote == '"' && strchr("\"\\", from[1]))))
                from++;
            *to++ = *from;
        }
    }
    in->open_quote |= quote != '\0';
    in->rest = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static const option *find_option(const char *word) {
    size_t length = strcspn(word, "=");
    for (const option *row = table; row < table + OPTION_COUNT; row++)
        if (strlen(row->name) == length && strncmp(row->name, word, length) == 0)
            return !word[length] || row->value_name ? row : NULL;
    return NULL;
}

static void describe_unknown(const char *word, char *problem, size_t problem_bytes) {
    size_t used = (size_t)snprintf(problem, problem_bytes, "unknown option '%.100s'; use", word);
    for (size_t i = 0; i < OPTION_COUNT && used < problem_bytes; i++)
        used += (size_t)snprintf(problem + used, problem_bytes - used, "%s %s", i ? "," : "",
                                 table[i].name);
}

static bool parse_option(zp_options *options, const char *word, scanner *in, char *problem,
                         size_t problem_bytes) {
    const option *row = find_option(word);
    if (!row) {
        describe_unknown(word, problem, problem_bytes);
        return false;
    }
    options->calls |= row->implies_calls;
    if (row->field == NO_FIELD) return true;
    void *field = (char *)options + row->field;
    if (!row->value_name) {
        *(bool *)field = true;
        return true;
    }

    zp_option_values *values = field;
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : next_word(in);
    if (!value || !*value) {
        snprintf(problem, problem_bytes, "%s needs a %s after it", row->name, row->value_name);
        return false;
    }
    if (values->count == ZP_OPTION_VALUE_LIMIT) {
        snprintf(problem, problem_bytes, "%s is given more than %d times; use wider globs",
                 row->name, ZP_OPTION_VALUE_LIMIT);
        return false;
    }
    values->items[values->count++] = value;
    return true;
}

/* Leaves each with only its glob. */
static bool split_taps(zp_options *options, char *problem, size_t problem_bytes) {
    for (size_t i = 0; i < options->taps.count; i++) {
        const char *tap = options->taps.items[i];
        options->tap_categories[i] = zp_trace_parse_tap(tap);
        if (options->tap_categories[i] == ZP_SPAN_CATEGORY_COUNT) {
            snprintf(problem, problem_bytes, "--tap takes " ZP_TAP_FORM "; not '%.100s'", tap);
            return false;
        }
        *strrchr(tap, '=') = '\0';
    }
    return true;
}

bool zp_options_parse(zp_options *options, const char *flags, char *problem, size_t problem_bytes) {
    options->words = strdup(flags ? flags : "");
    if (!options->words) {
        snprintf(problem, problem_bytes, "out of memory");
        return false;
    }
    scanner in = {options->words, false};
    for (const char *word = next_word(&in); word; word = next_word(&in))
        if (!parse_option(options, word, &in, problem, problem_bytes)) return false;
    if (in.open_quote) snprintf(problem, problem_bytes, "a quote is not closed");
    return !in.open_quote && split_taps(options, problem, problem_bytes);
}

void zp_options_release(zp_options *options) {
    free(options->words);
}

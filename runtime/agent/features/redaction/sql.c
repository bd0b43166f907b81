#include "features/redaction/sql.h"

#include "base/ascii.h"

#include <string.h>

#define REST "..."

typedef enum {
    TOKEN_SPACE, /* or a comment */
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_SIGN,
    TOKEN_DOUBLE_QUOTED,
    TOKEN_DOUBTFUL, /* a literal whose end is not certain */
} token_kind;

typedef struct {
    token_kind kind;
    const char *start, *end;
} token;

static bool is_word_start(char c) {
    return zp_is_letter(c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_word_part(char c) {
    return is_word_start(c) || zp_is_digit(c) || c == '$';
}

/* Each skip_ function gets a token's start and returns its end, which is the text's if it is never
 * closed. */

static const char *skip_quoted(const char *at, char closer, bool has_escapes) {
    for (at++; *at; at++) {
        if (*at == closer && (at[1] != closer || closer == ']')) return at + 1;
        if (*at == closer || (has_escapes && *at == '\\' && at[1])) at++;
    }
    return at;
}

static const char *skip_comment(const char *at, bool nests) {
    size_t depth = 1;
    for (at += 2; *at && depth; at++) {
        bool closes = at[0] == '*' && at[1] == '/', opens = nests && at[0] == '/' && at[1] == '*';
        depth = depth + opens - closes;
        at += opens || closes;
    }
    return at;
}

static const char *skip_line(const char *at, bool ends_at_return) {
    while (*at && *at != '\n' && !(ends_at_return && *at == '\r')) at++;
    return at;
}

static const char *skip_number(const char *at) {
    for (at++;; at++) {
        bool is_exponent_sign =
            (*at == '+' || *at == '-') && zp_to_lower(at[-1]) == 'e' && zp_is_digit(at[1]);
        if (!is_exponent_sign && !zp_is_digit(*at) && !zp_is_letter(*at) && *at != '.' &&
            *at != '_')
            return at;
    }
}

/* $tag$ ... $tag$, or NULL if no tag starts here. */
static const char *skip_dollar_quoted(const char *at) {
    const char *last = at + 1;
    if (zp_is_digit(*last)) return NULL;
    while (*last != '$' && is_word_part(*last)) last++;
    if (*last != '$') return NULL;
    size_t tag_length = (size_t)(last + 1 - at);
    for (const char *closer = strchr(last + 1, '$'); closer; closer = strchr(closer + 1, '$'))
        if (strncmp(closer, at, tag_length) == 0) return closer + tag_length;
    return at + strlen(at);
}

/* In PostgreSQL, a setting of the session says whether \' ends a plain string. */
static token read_string(const char *start, const char *quote, zp_sql_dialect dialect) {
    bool is_postgres = dialect == ZP_SQL_POSTGRES;
    bool has_escapes = is_postgres && zp_to_lower(*start) == 'e';
    const char *end = skip_quoted(quote, '\'', has_escapes);
    bool is_doubtful = is_postgres && !has_escapes && end != skip_quoted(quote, '\'', true);
    return (token){is_doubtful ? TOKEN_DOUBTFUL : TOKEN_LITERAL, start, end};
}

static token read_token(const char *at, zp_sql_dialect dialect) {
    bool is_postgres = dialect == ZP_SQL_POSTGRES;
    if ((unsigned char)*at <= ' ') return (token){TOKEN_SPACE, at, at + 1};
    if (at[0] == '-' && at[1] == '-') return (token){TOKEN_SPACE, at, skip_line(at, is_postgres)};
    if (at[0] == '/' && at[1] == '*')
        return (token){TOKEN_SPACE, at, skip_comment(at, is_postgres)};
    if (*at == '\'') return read_string(at, at, dialect);
    if (at[1] == '\'' && strchr("ebxn", zp_to_lower(*at))) return read_string(at, at + 1, dialect);
    if (zp_begins_with(at, SIZE_MAX, "u&'")) return read_string(at, at + 2, dialect);
    if (*at == '"') return (token){TOKEN_DOUBLE_QUOTED, at, skip_quoted(at, '"', false)};
    if (!is_postgres && (*at == '`' || *at == '['))
        return (token){TOKEN_WORD, at, skip_quoted(at, *at == '[' ? ']' : '`', false)};
    if (zp_is_digit(at[*at == '.'])) return (token){TOKEN_LITERAL, at, skip_number(at)};
    const char *end = is_postgres && *at == '$' ? skip_dollar_quoted(at) : NULL;
    if (end) return (token){TOKEN_LITERAL, at, end};
    /* A parameter, such as $1 or ?1, is a word. */
    if (!is_word_part(*at) && !(*at == '?' && zp_is_digit(at[1])))
        return (token){TOKEN_SIGN, at, at + 1};
    bool is_parameter = zp_is_digit(at[1]) && !is_word_start(*at);
    for (end = at + 1; is_parameter ? zp_is_digit(*end) : is_word_part(*end);) end++;
    return (token){TOKEN_WORD, at, end};
}

static bool is(token word, const char *lower_case) {
    size_t length = (size_t)(word.end - word.start);
    return zp_begins_with(word.start, length, lower_case) && strlen(lower_case) == length;
}

/* `list` has a space after each word. */
static bool is_among(token word, const char *list) {
    size_t length = (size_t)(word.end - word.start);
    for (const char *end; (end = strchr(list, ' ')); list = end + 1) {
        size_t same = 0;
        while (same < length && list + same < end && zp_to_lower(word.start[same]) == list[same])
            same++;
        if (same == length && list + same == end) return true;
    }
    return false;
}

/* In queries a bare word is a name. Other statements also take one for a string, as in
 * ATTACH secret or SET app.token = secret, so in their values only known keywords are kept. */
#define SAFE_VALUES                                                                                \
    "on off true false yes no null not default none local as database key to wal delete truncate " \
    "persist memory normal full extra exclusive incremental passive restart current_time "         \
    "current_date current_timestamp stdin stdout with format csv binary text header "

typedef struct {
    token verb, previous, before_previous;
    bool is_in_value, is_secret, has_set, is_virtual, is_about_role;
    size_t value_depth; /* the value ends when fewer parentheses are open */
} value_finder;

/* Whether a value that lasts to the end of the statement comes after `previous`. */
static bool opens_last_value(const value_finder *finder, zp_sql_dialect dialect) {
    token verb = finder->verb, previous = finder->previous;
    if (is(verb, "pragma")) return is_among(previous, "= ( ");
    if (is(verb, "vacuum")) return is(previous, "into");
    if (is(verb, "copy")) return is_among(previous, "from to ");
    if (finder->is_about_role && is(previous, "password")) return true;
    if (finder->has_set && dialect == ZP_SQL_POSTGRES) return is_among(previous, "= to zone ");
    return is_among(verb, "attach detach ");
}

/* Whether `previous` opens parentheses that hold values. */
static bool opens_values(const value_finder *finder) {
    return is(finder->previous, "(") && is_among(finder->verb, "create alter import ") &&
           (finder->is_virtual || is_among(finder->before_previous, "raise with options set "));
}

static void follow_statement(value_finder *finder, size_t depth, zp_sql_dialect dialect) {
    token previous = finder->previous;
    if (finder->is_in_value && depth < finder->value_depth) finder->is_in_value = false;
    bool defines = is_among(finder->verb, "create alter ");
    bool is_second = finder->before_previous.start == finder->verb.start;
    finder->is_virtual |= defines && is_second && is(previous, "virtual");
    finder->is_about_role |= defines && is_second && is_among(previous, "role user group ");
    finder->has_set |= is(previous, "set") && (defines || is(finder->verb, "set"));
    finder->is_secret |= is_among(finder->verb, "pragma attach ") &&
                         previous.end - previous.start >= 3 &&
                         zp_begins_with(previous.end - 3, 3, "key");
    finder->is_secret |= finder->is_about_role && is(previous, "password");
    if (finder->is_in_value) return;
    finder->value_depth = opens_values(finder) ? depth : 0;
    finder->is_in_value = finder->value_depth || opens_last_value(finder, dialect);
}

/* SQLite takes "text" for a string wherever it is not the name of a column. */
static bool must_be_name(const value_finder *finder, token quoted) {
    if (is(finder->previous, "from") && is(finder->before_previous, "distinct")) return false;
    return *quoted.end == '.' ||
           is_among(finder->previous, ". from join into update table index view trigger set ");
}

static bool may_be_data(const value_finder *finder, token next, zp_sql_dialect dialect) {
    if (next.kind == TOKEN_LITERAL) return true;
    if (next.kind == TOKEN_SIGN || (strchr("$?", *next.start) && zp_is_digit(next.start[1])))
        return false;
    if (finder->is_secret) return true;
    bool is_sqlite = dialect == ZP_SQL_SQLITE;
    bool is_default = is_sqlite && is(finder->previous, "default") &&
                      is_among(finder->verb, "create alter ") && !is(next, "values");
    if (finder->is_in_value || is_default) return !is_among(next, SAFE_VALUES);
    return next.kind == TOKEN_DOUBLE_QUOTED && is_sqlite && !must_be_name(finder, next);
}

/* Counts statements. A semicolon in parentheses or in the body of a trigger ends none. */
typedef struct {
    uint32_t count;
    size_t depth;
    bool is_open, creates, is_in_body;
} statement_counter;

static void count_token(statement_counter *counter, token previous, token next) {
    if (is(next, ";")) {
        if (is(previous, "end")) counter->is_in_body = false;
        counter->is_open &= counter->depth || counter->is_in_body;
    } else if (!counter->is_open) {
        *counter = (statement_counter){counter->count + 1, .is_open = true, is(next, "create")};
    }
    counter->is_in_body |= counter->creates && !counter->depth && is(next, "begin");
    counter->depth = counter->depth + is(next, "(") - (counter->depth && is(next, ")"));
}

/* After the "(" of an IN: its ")" if only literals and parameters come first, or else NULL. */
static const char *skip_list(const char *at, zp_sql_dialect dialect) {
    while (*at && *at != ')') {
        token item = read_token(at, dialect);
        if (item.kind != TOKEN_SPACE && item.kind != TOKEN_LITERAL &&
            !(item.kind != TOKEN_DOUBTFUL && strchr(",-?$", *at)))
            return NULL;
        at = item.end;
    }
    return *at ? at : NULL;
}

typedef struct {
    zp_text *name;
    bool is_full, needs_space;
} printer;

static void print(printer *out, const char *chars, size_t length) {
    if (out->is_full) return;
    out->is_full = out->name->length + 1 + length + sizeof REST > out->name->capacity;
    if (out->needs_space && out->name->length) zp_text_add(out->name, " ");
    out->needs_space = false;
    zp_text_add_part(out->name, out->is_full ? REST : chars, out->is_full ? strlen(REST) : length);
}

uint32_t zp_sql_redact(const char *sql, zp_sql_dialect dialect, zp_text *name) {
    printer out = {.name = name};
    statement_counter counter = {0};
    token previous = {TOKEN_SPACE, sql, sql};
    value_finder finder = {0};
    for (const char *at = sql; *at;) {
        token next = read_token(at, dialect);
        at = next.end;
        out.needs_space |= next.kind == TOKEN_SPACE;
        if (next.kind == TOKEN_SPACE) continue;
        if (!counter.is_open || is_among(finder.verb, "explain query plan "))
            finder = (value_finder){.verb = next};
        else
            follow_statement(&finder, counter.depth, dialect);
        count_token(&counter, previous, next);
        if (next.kind == TOKEN_DOUBTFUL) {
            print(&out, "? " REST, strlen("? " REST));
            break;
        }
        const char *list_end = is(previous, "in") && is(next, "(") ? skip_list(at, dialect) : NULL;
        if (list_end) {
            print(&out, "(?", 2);
            at = list_end;
        } else if (may_be_data(&finder, next, dialect)) {
            print(&out, "?", 1);
        } else {
            print(&out, next.start, (size_t)(next.end - next.start));
        }
        finder.before_previous = finder.previous;
        finder.previous = previous = next;
    }
    /* SQLite keeps the semicolon of some statements and not of others. */
    while (name->length && strchr("; ", name->chars[name->length - 1]))
        name->chars[--name->length] = '\0';
    return counter.count;
}

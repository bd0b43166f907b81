/* Joins a function's lines into one text, and finds things in it by their brackets. */
#include "analysis/source/body.h"

#include <ctype.h>

#include "analysis/source/extents.h"
#include "containers/strings.h"

#define LONGEST_NAME 48

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

/* The end of the comment, literal or directive that starts at `at`, or `at` itself. */
static const char *end_of_aside(const char *at) {
    if (*at == '#' || zp_starts_with(at, "//")) return strchrnul(at, '\n');
    if (zp_starts_with(at, "/*")) {
        const char *close = strstr(at + 2, "*/");
        return close ? close + 2 : strchr(at, '\0');
    }
    bool separates_digits = *at == '\'' && isxdigit((unsigned char)at[-1]);
    if (!is_one_of(*at, "\"'") || separates_digits) return at;
    const char *end = at + 1;
    for (; *end && *end != *at && *end != '\n'; end++) end += *end == '\\' && end[1];
    return end + (*end == *at);
}

/* A literal keeps its first quote, so that "rows['a']" is not taken for other code. */
static void blank_asides(char *text) {
    for (char *at = text + 1; *at; at++) {
        const char *end = end_of_aside(at);
        if (end == at) continue;
        for (at += is_one_of(*at, "\"'"); at < end; at++)
            if (*at != '\n') *at = ' ';
        at--;
    }
}

zp_body zp_body_of(const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    zp_body body = {.first_line = function->line};
    if (!function->line || frame->file != function->file || frame->line < function->line)
        return body;
    ZP_ARRAY(char) text = {0};
    ZP_PUSH(&text, ' '); /* so that position 0 can mean none */
    size_t indent = 0;
    for (uint32_t line = function->line; line - function->line < ZP_MOST_FUNCTION_LINES; line++) {
        const char *next = ecoprof_find_source(profile, frame->file, line);
        if (!next) break;
        size_t length = strlen(next), blanks = strspn(next, " \t");
        if (line == function->line) indent = blanks;
        if (line == frame->line)
            body.place = text.count +
                         (frame->column && frame->column <= length ? frame->column - 1 : blanks);
        ZP_RESERVE(&text, text.count + length + 1);
        memcpy(text.items + text.count, next, length);
        text.count += length;
        text.items[text.count++] = '\n';
        if (body.place && blanks <= indent && next[blanks] == '}') break;
    }
    ZP_PUSH(&text, '\0');
    if (body.place)
        blank_asides(body.text = text.items);
    else
        free(text.items);
    return body;
}

uint32_t zp_body_line(const zp_body *body, size_t at) {
    uint32_t line = body->first_line;
    while (at--) line += body->text[at] == '\n';
    return line;
}

size_t zp_body_skip_blanks(const zp_body *body, size_t at) {
    while (isspace((unsigned char)body->text[at])) at++;
    return at;
}

/* Where the code before `at` ends. */
static size_t before_blanks(const zp_body *body, size_t at) {
    while (at > 1 && isspace((unsigned char)body->text[at - 1])) at--;
    return at;
}

static size_t word_start(const zp_body *body, size_t end) {
    while (is_in_word(body->text[end - 1])) end--;
    return end;
}

static size_t word_end(const zp_body *body, size_t at) {
    while (is_in_word(body->text[at])) at++;
    return at;
}

static bool is_word(const zp_body *body, size_t at, const char *word) {
    return zp_starts_with(body->text + at, word) && word_end(body, at) == at + strlen(word);
}

/* The first of `stops` from `at` on that is in no bracket opened since, or else the bracket that
 * closes an earlier one, or the end of the text. */
static size_t find_outside_brackets(const zp_body *body, size_t at, const char *stops) {
    for (size_t open = 0; body->text[at]; at++) {
        char letter = body->text[at];
        if (!open && (is_one_of(letter, stops) || is_one_of(letter, ")]}"))) break;
        open += is_one_of(letter, "([{") - is_one_of(letter, ")]}");
    }
    return at;
}

size_t zp_body_block_end(const zp_body *body, size_t at) {
    size_t end = find_outside_brackets(body, at, "");
    return body->text[end] == '}' ? end : 0;
}

zp_stretch zp_body_statement(const zp_body *body, size_t at) {
    size_t start = at;
    while (start > 1 && !is_one_of(body->text[start - 1], ";{}")) start--;
    return (zp_stretch){zp_body_skip_blanks(body, start), at + strcspn(body->text + at, ";")};
}

static bool is_loop_word(const zp_body *body, size_t at) {
    static const char *const in_macros[] = {"FOREACH", "FOR_",   "foreach", "for_each_",
                                            "TIMES",   "REPEAT", "LOOP"};
    if (is_word(body, at, "for") || is_word(body, at, "while")) return true;
    for (size_t i = 0; i < ZP_COUNT_OF(in_macros); i++)
        if (memmem(body->text + at, word_end(body, at) - at, in_macros[i], strlen(in_macros[i])))
            return true;
    return false;
}

/* What the loop that starts with the word at `at` repeats; or none. */
static zp_stretch repeated_by(const zp_body *body, size_t at) {
    size_t start = zp_body_skip_blanks(body, word_end(body, at));
    if (!is_word(body, at, "do")) {
        if (body->text[start] != '(' || !is_loop_word(body, at)) return (zp_stretch){0};
        start = find_outside_brackets(body, start + 1, "");
    }
    size_t end = find_outside_brackets(body, start + (body->text[start] == ')'), ";{");
    if (body->text[end] == '{') end = find_outside_brackets(body, end + 1, "");
    bool runs_once = body->text[end] && (zp_starts_with(body->text + end, "} while (0)") ||
                                         zp_starts_with(body->text + end, "} while (false)"));
    return runs_once ? (zp_stretch){0} : (zp_stretch){start, end};
}

zp_stretch zp_body_loop(const zp_body *body, size_t from, size_t at) {
    for (size_t word = from ? from : 1; word < at; word++) {
        if (!is_in_word(body->text[word]) || is_in_word(body->text[word - 1])) continue;
        zp_stretch repeated = repeated_by(body, word);
        if (repeated.start < at && at < repeated.end) return (zp_stretch){word, repeated.end};
    }
    return (zp_stretch){0};
}

static bool follows_arrow(const zp_body *body, size_t at) {
    return at > 2 && zp_starts_with(body->text + at - 2, "->");
}

size_t zp_body_find(const zp_body *body, zp_stretch within, const char *word) {
    for (size_t at = within.start ? within.start : 1; at < within.end; at++)
        if (body->text[at] == *word && !is_in_word(body->text[at - 1]) && is_word(body, at, word) &&
            body->text[at - 1] != '.' && !follows_arrow(body, at))
            return at;
    return 0;
}

/* Whether a type stands before the word at `at`. */
static bool follows_type(const zp_body *body, size_t at) {
    static const char *const keywords[] = {"return", "else", "delete", "new",
                                           "throw",  "case", "do",     "co_yield"};
    size_t end = before_blanks(body, at), word = word_start(body, end);
    for (size_t i = 0; i < ZP_COUNT_OF(keywords); i++)
        if (is_word(body, word, keywords[i])) return false;
    if (word < end) return true;
    size_t start = zp_body_statement(body, at).start;
    return body->text[end - 1] == '>' && start < end &&
           memchr(body->text + start, '<', end - start);
}

/* In "Type &name =" or "Type *name;", as opposed to "f(&name)". */
static bool follows_indirect_type(const zp_body *body, size_t at) {
    size_t end = before_blanks(body, at), marks = end;
    while (is_one_of(body->text[marks - 1], "&*")) marks--;
    return marks < end && follows_type(body, marks) &&
           is_one_of(body->text[zp_body_skip_blanks(body, word_end(body, at))], "=:;({");
}

size_t zp_body_local(const zp_body *body, const char *name) {
    size_t found = 0, end = zp_body_statement(body, body->place).end;
    for (size_t at = strcspn(body->text, "{");
         (at = zp_body_find(body, (zp_stretch){at, end}, name)); at++) {
        if (follows_indirect_type(body, at)) found = 0;
        if (!follows_type(body, at) || zp_body_block_end(body, at) < body->place ||
            !is_one_of(body->text[zp_body_skip_blanks(body, word_end(body, at))], ";({=,"))
            continue;
        zp_stretch type = {zp_body_statement(body, at).start, at};
        bool lasts = zp_body_find(body, type, "static") || zp_body_find(body, type, "thread_local");
        found = lasts ? 0 : at;
    }
    return found;
}

static char *text_of(const zp_body *body, size_t start, size_t end) {
    if (start >= end || end - start > LONGEST_NAME) return NULL;
    char *text = zp_format("%.*s", (int)(end - start), body->text + start);
    if (!strpbrk(text, "\n\"'`")) return text;
    free(text);
    return NULL;
}

/* The bracket that opens the one before `end`, or 0. */
static size_t opening_bracket(const zp_body *body, size_t end) {
    for (size_t open = 0; --end;) {
        open += is_one_of(body->text[end], ")]") - is_one_of(body->text[end], "([");
        if (!open) break;
    }
    return end;
}

/* The start of an expression such as "a.b(c)->d[e]". */
static size_t operand_start(const zp_body *body, size_t end) {
    for (;;) {
        while (end && is_one_of(body->text[end - 1], ")]")) end = opening_bracket(body, end);
        if (!end) return 0;
        end = word_start(body, end);
        if (body->text[end - 1] == '.')
            end--;
        else if (follows_arrow(body, end) ||
                 (end > 2 && zp_starts_with(body->text + end - 2, "::")))
            end -= 2;
        else
            return end;
    }
}

/* Compilers put a call at different columns of it, so the nearest is taken. */
static size_t nearest_in_statement(const zp_body *body, const char *wanted, const char *followers) {
    zp_stretch statement = zp_body_statement(body, body->place);
    size_t best = 0, least_distance = SIZE_MAX, length = strlen(wanted);
    for (size_t at = statement.start; at < statement.end; at++) {
        if (!zp_starts_with(body->text + at, wanted)) continue;
        size_t end = zp_body_skip_blanks(body, at + length);
        if (followers && !is_one_of(body->text[end], followers)) continue;
        size_t distance = body->place < at    ? at - body->place
                          : body->place > end ? body->place - end
                                              : 0;
        if (distance >= least_distance) continue;
        least_distance = distance;
        best = at;
    }
    return best;
}

char *zp_body_object(const zp_body *body, const char *member) {
    bool is_operator = !is_in_word(*member);
    size_t at = nearest_in_statement(body, member, is_operator ? NULL : "(");
    if (!at) return NULL;
    size_t end = is_operator ? before_blanks(body, at) : at;
    size_t start = operand_start(body, end);
    if (!is_operator && body->text[at - 1] != '.' && !follows_arrow(body, at)) return NULL;
    if (!start || (is_operator && body->text[start - 1] == '*')) return NULL;
    return text_of(body, start, end - (!is_operator && body->text[at - 1] == '.'));
}

char *zp_body_argument(const zp_body *body, const char *function) {
    size_t at = nearest_in_statement(body, function, "(");
    if (!at) return NULL;
    size_t start = zp_body_skip_blanks(body, zp_body_skip_blanks(body, at + strlen(function)) + 1);
    return text_of(body, start, before_blanks(body, find_outside_brackets(body, start, ",")));
}

char *zp_body_constructed(const zp_body *body) {
    size_t open = zp_body_statement(body, body->place).start;
    for (int angles = 0; body->text[open] && (angles || !is_one_of(body->text[open], "(=;"));
         open++)
        angles += (body->text[open] == '<') - (body->text[open] == '>');
    size_t end = before_blanks(body, open), start = word_start(body, end);
    if (body->text[open] != '(' || !follows_type(body, start)) return NULL;
    /* clang puts the call at the name and gcc at the last bracket. Others are in the arguments. */
    bool is_its_call =
        body->place <= open || body->place == find_outside_brackets(body, open + 1, "");
    return is_its_call ? text_of(body, start, end) : NULL;
}

char *zp_body_assigned(const zp_body *body) {
    zp_stretch statement = zp_body_statement(body, body->place);
    size_t sign = find_outside_brackets(body, statement.start, "=;");
    size_t end = before_blanks(body, sign), start = word_start(body, end);
    if (body->text[sign] != '=' || sign > body->place) return NULL;
    bool is_plain =
        start == statement.start || follows_type(body, start) || follows_indirect_type(body, start);
    return is_plain && !follows_arrow(body, start) ? text_of(body, start, end) : NULL;
}

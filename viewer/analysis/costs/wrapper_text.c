/* Reads C without parsing it: by words, and the punctuation next to them. Whatever does not have
 * the usual shape of a wrapper is unclear. */
#include "analysis/costs/wrapper_text.h"

#include <ctype.h>

#include "containers/strings.h"

enum { MAX_WRAPPER_LINES = 60 };

typedef struct {
    const char *start;
    size_t length;
} word;

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* The first word at or after `at`. At the end of the text its length is 0. */
static word next_word(const char *at) {
    while (*at && !is_in_word(*at)) at++;
    word found = {at, 0};
    while (is_in_word(at[found.length])) found.length++;
    return found;
}

#define EACH_WORD(each, from, end)                                                                 \
    for (word each = next_word(from); (each).length && (each).start < (end);                       \
         (each) = next_word((each).start + (each).length))

static bool is_same(word a, word b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static bool is(word a, const char *text) {
    return is_same(a, (word){text, strlen(text)});
}

static const char *after(word which) {
    const char *end = which.start + which.length;
    return end + strspn(end, " \t\n");
}

static bool holds(const char *from, const char *end, const char *text) {
    EACH_WORD(each, from, end) if (is(each, text)) return true;
    return false;
}

uint32_t zp_declared_result(const ecoprof *profile, const ecoprof_function *function) {
    const char *line = ecoprof_find_source(profile, function->file, function->line);
    const char *parameters = line ? strchr(line, '(') : NULL;
    if (!parameters || after(next_word(line)) == parameters) return 0;
    const char *star = memchr(line, '*', parameters - line);
    if (star && holds(line, star, "void")) return ECOPROF_FUNCTION_GIVES_MEMORY;
    if ((star && holds(line, star, "char")) || strstr(parameters, "void **"))
        return ECOPROF_FUNCTION_GIVES_BYTES;
    return ECOPROF_FUNCTION_GIVES_OBJECT;
}

/* A function's text in one piece, with the statement of one call in it. */
typedef struct {
    char *text;
    const char *body, *call, *call_end;
} function_text;

/* Skips the conditions that end before the call, as in "if (big) return malloc(100)". */
static const char *after_conditions(const char *statement, const char *call) {
    int depth = 0;
    bool is_condition = false;
    for (const char *at = statement; at < call; at++) {
        if (*at == '(' && depth++ == 0) is_condition = holds(statement, at, "if");
        if (*at == ')' && --depth == 0 && is_condition) statement = at + 1;
    }
    return statement;
}

static bool find_call(function_text *self, size_t offset) {
    self->body = strchr(self->text, '{');
    if (!self->body || offset >= strlen(self->text)) return false;
    self->call = self->text + offset > self->body ? self->text + offset : self->body + 1;
    self->call_end = self->call + strcspn(self->call, ";{");
    const char *statement = self->call;
    while (!strchr(";{}", statement[-1])) statement--;
    self->call = after_conditions(statement, self->call);
    return true;
}

/* Comments become blanks, so that offsets stay. */
static void blank_comments(char *text) {
    for (char *at = text; (at = strchr(at, '/')); at++) {
        if (at[1] != '/' && at[1] != '*') continue;
        const char *closing = at[1] == '*' ? "*/" : "\n", *end = strstr(at + 2, closing);
        memset(at, ' ', end ? (size_t)(end - at) + strlen(closing) : strlen(at));
    }
}

static bool load(function_text *self, const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    if (!function->line || frame->file != function->file || frame->line < function->line ||
        frame->line - function->line >= MAX_WRAPPER_LINES)
        return false;
    self->text = zp_format("%s", "");
    size_t offset = SIZE_MAX;
    int depth = 0;
    for (uint32_t line = function->line; line - function->line < MAX_WRAPPER_LINES; line++) {
        const char *text = ecoprof_find_source(profile, function->file, line);
        if (!text || (line > frame->line && depth <= 0)) break;
        if (line == frame->line)
            offset = strlen(self->text) + strnlen(text, frame->column ? frame->column - 1 : 0);
        for (const char *at = text; *at; at++) depth += (*at == '{') - (*at == '}');
        char *longer = zp_format("%s%s\n", self->text, text);
        free(self->text);
        self->text = longer;
    }
    blank_comments(self->text);
    return find_call(self, offset);
}

static bool is_parameter(const function_text *self, word name) {
    EACH_WORD(each, self->text, self->body)
    if (is_same(each, name) && strchr(",)=", *after(each))) return true;
    return false;
}

/* Whether each argument is made of numbers and sizeof alone, or else one is a parameter itself. */
static zp_call_reading read_arguments(const function_text *self, const char *arguments) {
    bool is_fixed = true, has_size = false;
    const char *skip_until = arguments;
    EACH_WORD(each, arguments, self->call_end) {
        if (each.start < skip_until) continue;
        if (is(each, "sizeof")) {
            skip_until = each.start + strcspn(each.start, "),;");
            has_size = true;
        } else if (isdigit((unsigned char)*each.start)) {
            has_size = true;
        } else if (is_parameter(self, each) && !strchr("-.[", *after(each))) {
            return ZP_CALL_HANDS_ON;
        } else if (*after(each) != '(' && *after(each) != '*' && !is(each, "struct")) {
            is_fixed = false;
        }
    }
    return is_fixed && has_size ? ZP_CALL_CHOOSES_SIZE : ZP_CALL_UNCLEAR;
}

/* Whether all that follows the call only checks, clears and returns the variable. */
static bool is_only_returned(const function_text *self, word variable) {
    bool is_returned = false;
    for (const char *at = self->call_end, *end; *at; at = end) {
        end = at + 1 + strcspn(at + 1, ";{}");
        bool returns = holds(at, end, "return");
        EACH_WORD(each, at, end) {
            if (!is_same(each, variable)) continue;
            const char *next = after(each);
            bool is_tested = *next == '=' || *next == '!' || each.start[-1] == '!' ||
                             (*next == ')' && holds(at, each.start, "if"));
            bool is_result = returns && next >= end;
            is_returned |= is_result;
            if (!is_tested && !is_result && !holds(at, end, "memset") && !holds(at, end, "assert"))
                return false;
        }
    }
    return is_returned;
}

/* The variable in "void *block = call(...)", unless it is a field or has a type of its own. */
static word receiver_of(const function_text *self, const char *equals) {
    word variable = {0};
    EACH_WORD(each, self->call, equals) variable = each;
    if (!variable.length || after(variable) != equals || strchr(".>", variable.start[-1]))
        return (word){0};
    return variable;
}

static zp_call_reading read_statement(const function_text *self) {
    const char *equals = memchr(self->call, '=', self->call_end - self->call);
    const char *arguments = strchr(equals ? equals : self->call, '(');
    if (!arguments || arguments >= self->call_end) return ZP_CALL_UNCLEAR;
    zp_call_reading reading = read_arguments(self, arguments);
    if (reading != ZP_CALL_HANDS_ON) return reading;
    if (!equals) return holds(self->call, self->call_end, "return") ? reading : ZP_CALL_UNCLEAR;
    word variable = receiver_of(self, equals);
    return variable.length && is_only_returned(self, variable) ? reading : ZP_CALL_UNCLEAR;
}

/* Whether a whole argument of the call is a parameter of type size_t. */
static bool passes_size_on(const function_text *self) {
    EACH_WORD(type, self->text, self->body) {
        if (!is(type, "size_t") || !is_in_word(*after(type))) continue;
        word size = next_word(after(type));
        EACH_WORD(each, self->call, self->call_end) {
            const char *before = each.start - 1;
            while (isspace((unsigned char)*before)) before--;
            if (is_same(each, size) && strchr("(,", *before) && strchr("),", *after(each)))
                return true;
        }
    }
    return false;
}

/* Whether all that follows the call sets the variable's fields, or tests, links or returns it. */
static bool gets_only_header(const function_text *self, word variable) {
    bool has_field = false, is_returned = false;
    for (const char *at = self->call_end, *end; *at; at = end) {
        end = at + 1 + strcspn(at + 1, ";{}");
        if (holds(at, end, "for") || holds(at, end, "while") || holds(at, end, "memcpy"))
            return false;
        EACH_WORD(each, at, end) {
            if (!is_same(each, variable)) continue;
            const char *next = after(each);
            bool is_field = zp_starts_with(next, "->");
            if (!is_field && next < end && !holds(at, each.start, "if")) return false;
            has_field |= is_field;
            is_returned |= next >= end && holds(at, end, "return");
        }
    }
    return has_field && is_returned;
}

bool zp_call_makes_any_object(const ecoprof *profile, const ecoprof_frame *frame) {
    function_text self = {0};
    bool makes_any = false;
    if (load(&self, profile, frame) && !holds(self.call, self.call_end, "sizeof")) {
        const char *equals = memchr(self.call, '=', self.call_end - self.call);
        word variable = equals ? receiver_of(&self, equals) : (word){0};
        makes_any = variable.length && passes_size_on(&self) && gets_only_header(&self, variable);
    }
    free(self.text);
    return makes_any;
}

zp_call_reading zp_read_call(const ecoprof *profile, const ecoprof_frame *frame) {
    function_text self = {0};
    zp_call_reading reading = load(&self, profile, frame) ? read_statement(&self) : ZP_CALL_UNCLEAR;
    free(self.text);
    return reading;
}

/* Demangling, and the tidying that makes its output short enough for a table. */
#include "writer/symbols/cxx_names.h"

#include <ctype.h>
#include <stdio.h>

#include "demangle/demangle.h"
#include "writer/base/files.h"

enum { MAX_PREFIX_ATTEMPTS = 64, MAX_LOCAL_DEPTH = 8 };

/* NULL if it is cut. */
static char *demangle(zp_pool *pool, const char *symbol, zp_demangle_part part) {
    zp_demangled result = zp_demangle(symbol, part);
    if (!result.is_cut) return result.text ? zp_pool_adopt(pool, result.text) : NULL;
    free(result.text);
    return NULL;
}

/* A new compiler may mangle template arguments in a way that the demangler does not know. Then the
 * name is what precedes the last argument list that can be reached. */
static char *demangle_prefix(zp_pool *pool, const char *mangled) {
    const char *closer = zp_starts_with(mangled, "_ZN") ? "E" : "";
    char *longest = NULL;
    const char *list = mangled;
    for (int i = 0; i < MAX_PREFIX_ATTEMPTS && (list = strchr(list + 1, 'I')); i++) {
        char *prefix = zp_format("%.*s%s", (int)(list - mangled), mangled, closer);
        char *name = demangle(pool, prefix, ZP_DEMANGLE_WHOLE);
        if (name) longest = name;
        free(prefix);
    }
    return longest ? zp_pool_format(pool, "%s<...>", longest) : NULL;
}

/* The length of the bracketed text that starts `text`. */
static size_t bracketed_length(const char *text, char opener, char closer) {
    size_t length = 0;
    for (int depth = 0; text[length];) {
        depth += (text[length] == opener) - (text[length] == closer);
        length++;
        if (!depth) break;
    }
    return length;
}

/* The length of a piece of `text` that stays as it is, although it may hold brackets. */
static size_t verbatim_length(const char *text) {
    if (zp_starts_with(text, "(anonymous namespace)")) return strlen("(anonymous namespace)");
    if (zp_starts_with(text, "operator()")) return strlen("operator()");
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    if (length == strlen("operator") && zp_starts_with(text, "operator"))
        length += strspn(text + length, "<>=-");
    return length;
}

/* The length of a parameter list, with its qualifiers, of a lambda or an enclosing function. */
static size_t parameters_length(const char *text) {
    size_t length = bracketed_length(text, '(', ')');
    if (zp_starts_with(text + length, " const")) length += strlen(" const");
    length += strspn(text + length, " &");
    return text[length] == '#' || zp_starts_with(text + length, "::") ? length : 0;
}

/* Removes ABI tags and inner parameter lists, and spells clang's lambdas ($_0) as gcc's are. */
static const char *tidy(zp_pool *pool, const char *name) {
    char *result = zp_pool_zeroed(pool, strlen(name) * 2 + 1), *out = result;
    for (int depth = 0; *name;) {
        size_t length = verbatim_length(name);
        size_t digits = zp_starts_with(name, "$_") ? strspn(name + 2, "0123456789") : 0;
        if (length) {
            out = mempcpy(out, name, length);
        } else if (zp_starts_with(name, "[abi:")) {
            length = bracketed_length(name, '[', ']');
        } else if (digits && digits < 9 && zp_starts_with(name + 2 + digits, "::operator()")) {
            out += sprintf(out, "{lambda#%lu}", strtoul(name + 2, NULL, 10) + 1);
            length = 2 + digits;
        } else if (*name != '(' || depth > 0 || !(length = parameters_length(name))) {
            depth += (*name == '<') - (*name == '>');
            *out++ = *name;
            length = 1;
        }
        name += length;
    }
    return result;
}

/* Spells 'lambda0'(int) as {lambda(int)#2}, and >> as > >. That is how gcc's debug information
 * and GNU's tools have them. Returns the end of what it wrote. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_LOCAL_DEPTH */
static char *respell_into(char *out, const char *text, const char *end, unsigned depth) {
    for (const char *start = text; text < end;) {
        bool is_lambda = zp_starts_with(text, "'lambda");
        const char *digits = is_lambda                          ? text + strlen("'lambda")
                             : zp_starts_with(text, "'unnamed") ? text + strlen("'unnamed")
                                                                : NULL;
        size_t digit_count = digits ? strspn(digits, "0123456789") : 0, length;
        if (digits && digits[digit_count] == '\'' && digit_count < 9 && depth < MAX_LOCAL_DEPTH) {
            const char *list = text = digits + digit_count + 1;
            if (is_lambda && *text == '<') text += bracketed_length(text, '<', '>');
            if (is_lambda && *text == '(') text += bracketed_length(text, '(', ')');
            if (text > end) text = end;
            out = stpcpy(out, is_lambda ? "{lambda" : "{unnamed type");
            out = respell_into(out, list, text, depth + 1);
            out += sprintf(out, "#%lu}", digit_count ? strtoul(digits, NULL, 10) + 2 : 1);
        } else if ((length = verbatim_length(text))) {
            bool opens_arguments = text[0] == 'o' && text[length - 1] == '<' &&
                                   text[length] != '(' && text[length] != '[' && text[length];
            out = mempcpy(out, text, length - opens_arguments);
            if (opens_arguments) out = stpcpy(out, out[-1] == '<' ? " <" : "<");
            text += length;
        } else {
            if (*text == '>' && text > start && out[-1] == '>') *out++ = ' ';
            *out++ = *text++;
        }
    }
    return out;
}

static const char *respell(zp_pool *pool, const char *text) {
    size_t length = strlen(text);
    char *result = zp_pool_zeroed(pool, 3 * length + 1);
    respell_into(result, text, text + length, 0);
    return result;
}

/* A name inside a function begins with that function's return type and ends its parameters with
 * its constraints. The function's own symbol is a prefix of the inner one, which tells where. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_LOCAL_DEPTH */
static const char *trim_enclosing(zp_pool *pool, const char *symbol, const char *name,
                                  unsigned depth) {
    if (!zp_starts_with(symbol, "_ZZ") || depth == MAX_LOCAL_DEPTH ||
        (!strstr(name, ">(") && !strstr(name, " requires ")))
        return name;
    const char *inner = symbol + strlen("_ZZ"), *end = inner + strlen(inner);
    for (int i = 0; i < MAX_PREFIX_ATTEMPTS && (end = memrchr(inner, 'E', end - inner)); i++) {
        char *outer = zp_format("_Z%.*s", (int)(end - inner), inner);
        char *whole = zp_demangle(outer, ZP_DEMANGLE_WHOLE).text;
        const char *rest = whole && zp_starts_with(name, whole) ? name + strlen(whole) : "";
        const char *own =
            zp_starts_with(rest, "::") ? demangle(pool, outer, ZP_DEMANGLE_NAME) : NULL;
        if (own)
            own = zp_pool_format(pool, "%s%s%s", trim_enclosing(pool, outer, own, depth + 1),
                                 demangle(pool, outer, ZP_DEMANGLE_PARAMETERS) ?: "()", rest);
        free(whole);
        free(outer);
        if (own) return own;
    }
    return name;
}

/* The parameters, qualifiers and constraints that follow a function's `name`. */
static const char *signature_after(zp_pool *pool, const char *symbol, const char *name) {
    const char *whole = demangle(pool, symbol, ZP_DEMANGLE_WHOLE);
    if (whole && !zp_starts_with(whole, name)) {
        const char *returned = demangle(pool, symbol, ZP_DEMANGLE_RETURN_TYPE) ?: "";
        if (zp_starts_with(whole, returned) && whole[strlen(returned)])
            whole += strlen(returned) + 1;
    }
    if (whole && zp_starts_with(whole, name)) return whole + strlen(name);
    char *parameters = zp_demangle(symbol, ZP_DEMANGLE_PARAMETERS).text;
    return parameters ? zp_pool_adopt(pool, parameters) : "";
}

/* The demangler has no parts for a thunk, only the whole. */
static const char *cut_parameters(zp_pool *pool, const char *name) {
    const char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) return zp_pool_text(pool, name, (size_t)(at - name));
    }
    return name;
}

zp_symbol_names zp_cxx_names(zp_pool *pool, const char *symbol, const char *source_name) {
    zp_symbol_names names = {.linkage_name = symbol};
    zp_demangled found = zp_demangle(symbol, ZP_DEMANGLE_NAME);
    bool is_function = found.text;
    if (!is_function) found = zp_demangle(symbol, ZP_DEMANGLE_WHOLE);
    const char *name = found.text ? zp_pool_adopt(pool, found.text) : NULL;
    if (!name) {
        name = source_name ? source_name : demangle_prefix(pool, symbol);
    } else if (found.is_cut) {
        names.full_name = zp_pool_format(pool, "%s...", respell(pool, name));
        char *outline = zp_demangle_outline(symbol);
        name = outline ? respell(pool, zp_pool_adopt(pool, outline)) : NULL;
    } else {
        const char *signature = is_function ? signature_after(pool, symbol, name) : "";
        name = respell(pool, trim_enclosing(pool, symbol, name, 0));
        names.full_name = zp_pool_format(pool, "%s%s", name, respell(pool, signature));
        if (strstr(name, "thunk to ")) name = cut_parameters(pool, name);
    }
    names.name = name ? tidy(pool, name) : symbol;
    return names;
}

/* Demangling, by libiberty, and the tidying that makes its output short enough for a table. */
#include "writer/symbols/names.h"

#include <ctype.h>
#include <stdio.h>

#define HAVE_DECL_BASENAME 1
#include <demangle.h>

#include "writer/base/files.h"

/* The demangler's stack grows with the length of a name. */
enum { MAX_MANGLED_BYTES = 8192, MAX_PREFIX_ATTEMPTS = 64 };

static char *demangle(zp_pool *pool, const char *mangled, int options) {
    if (strlen(mangled) > MAX_MANGLED_BYTES) return NULL;
    char *text = cplus_demangle_v3(mangled, options | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT);
    return text ? zp_pool_adopt(pool, text) : NULL;
}

/* A new compiler may mangle template arguments in a way that the demangler does not know. Then the
 * name is what precedes the last argument list that can be reached. */
static char *demangle_prefix(zp_pool *pool, const char *mangled) {
    const char *closer = zp_starts_with(mangled, "_ZN") ? "E" : "";
    char *longest = NULL;
    const char *list = mangled;
    for (int i = 0; i < MAX_PREFIX_ATTEMPTS && (list = strchr(list + 1, 'I')); i++) {
        char *prefix = zp_format("%.*s%s", (int)(list - mangled), mangled, closer);
        char *name = demangle(pool, prefix, 0);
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

/* glibc has a version of each string function for each processor: __memcpy_avx_unaligned_erms. */
static const char *plain_c_name(zp_pool *pool, const char *name) {
    static const char *const processors[] = {"_avx", "_evex", "_sse", "_ssse3", "_erms", "_fma"};
    if (zp_starts_with(name, "__GI_")) name += strlen("__GI_");
    if (!zp_starts_with(name, "__") || !name[2]) return name;
    const char *stem = name + (zp_starts_with(name, "__ieee754_") ? strlen("__ieee754_") : 2);
    for (size_t i = 0; i < ZP_COUNT_OF(processors); i++) {
        const char *suffix = strstr(stem, processors[i]);
        if (suffix && suffix > stem) return zp_pool_text(pool, stem, (size_t)(suffix - stem));
    }
    return name;
}

/* The demangler prints a thunk's parameters even when it is asked not to. */
static const char *cut_parameters(zp_pool *pool, const char *name) {
    const char *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) return zp_pool_text(pool, name, (size_t)(at - name));
    }
    return name;
}

static zp_symbol_names name_mangled(zp_pool *pool, const char *symbol, const char *source_name) {
    zp_symbol_names names = {.linkage_name = symbol};
    const char *name = demangle(pool, symbol, 0);
    if (name) names.full_name = demangle(pool, symbol, DMGL_PARAMS | DMGL_RET_DROP);
    if (name && strstr(name, "thunk to ")) name = cut_parameters(pool, name);
    if (!name) name = source_name ? source_name : demangle_prefix(pool, symbol);
    names.name = name ? tidy(pool, name) : symbol;
    return names;
}

zp_symbol_names zp_symbol_names_make(zp_pool *pool, const char *symbol, const char *source_name) {
    /* Static constructors are named after their file, dots and all. */
    if (symbol && *symbol && !zp_starts_with(symbol, "_GLOBAL__"))
        symbol = zp_pool_text(pool, symbol, 1 + strcspn(symbol + 1, ".@"));
    if (symbol && zp_starts_with(symbol, "_Z")) return name_mangled(pool, symbol, source_name);
    const char *whole = source_name ?: symbol ?: "[unnamed]";
    const char *name = plain_c_name(pool, whole);
    return (zp_symbol_names){.name = name, .full_name = name == whole ? NULL : whole};
}

#include "writer/types/library_types.h"

#include "writer/base/files.h"

static const char *after_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (zp_starts_with(text, *prefixes)) return text + strlen(*prefixes);
    return NULL;
}

static const char *first_argument(zp_pool *pool, const char *arguments) {
    if (zp_starts_with(arguments, "const ")) arguments += strlen("const ");
    int depth = 0;
    for (const char *at = arguments; *at; at++) {
        if (!depth && (*at == ',' || *at == '>')) {
            while (at > arguments && at[-1] == ' ') at--;
            return zp_pool_text(pool, arguments, (size_t)(at - arguments));
        }
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return NULL;
}

const char *zp_type_allocated_by(zp_pool *pool, const char *function) {
    static const char *const makers_of_text[] = {"strdup",   "strndup",   "getdelim",
                                                 "realpath", "vasprintf", "vasprintf_internal"};
    static const char *const by_argument[] = {"std::__new_allocator<",
                                              "__gnu_cxx::new_allocator<",
                                              "std::allocator<",
                                              "std::__1::allocator<",
                                              "std::__cxx11::basic_string<",
                                              "std::__1::basic_string<",
                                              NULL};
    for (size_t i = 0; i < ZP_COUNT_OF(makers_of_text); i++)
        if (strcmp(function + strspn(function, "_"), makers_of_text[i]) == 0) return "char";
    const char *arguments = after_any(function, by_argument);
    const char *type = arguments ? first_argument(pool, arguments) : NULL;
    return type && strcmp(type, "...") != 0 ? type : NULL;
}

const char *zp_type_shown_name(zp_pool *pool, const char *type) {
    static const char *const shared_blocks[] = {"std::_Sp_counted_ptr_inplace<",
                                                "std::__1::__shared_ptr_emplace<", NULL};
    static const char *const long_strings[] = {
        "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
        "std::__1::basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char> >",
        NULL};
    const char *arguments = zp_ends_with(type, ">") ? after_any(type, shared_blocks) : NULL;
    type = (arguments ? first_argument(pool, arguments) : NULL) ?: type;
    if (!strstr(type, "basic_string<")) return type;

    char *shown = zp_pool_zeroed(pool, strlen(type) + 1), *out = shown;
    while (*type) {
        const char *rest = after_any(type, long_strings);
        if (rest) {
            out = stpcpy(out, "std::string");
            type = rest + zp_starts_with(rest, " >");
        } else {
            *out++ = *type++;
        }
    }
    return shown;
}

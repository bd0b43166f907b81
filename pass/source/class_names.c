/* Shortens a class's name by dropping the standard library's inline namespaces and default template
 * arguments. If the name is still long and the source has an alias for the class, that is used. */
#include "class_names.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_READABLE_NAME 48

static void erase(char *start, const char *end) {
    memmove(start, end, strlen(end) + 1);
}

/* `shorter` is no longer than `text`. */
static void replace_all(char *name, const char *text, const char *shorter) {
    for (char *at; (at = strstr(name, text));)
        erase(mempcpy(at, shorter, strlen(shorter)), at + strlen(text));
}

/* The place after the '>' that closes the first '<' from `at` on, or NULL. */
static const char *end_of_arguments(const char *at) {
    for (int depth = 0; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (*at == '>' && depth == 0) return at + 1;
    }
    return NULL;
}

/* Drops each last template argument that starts with `start`. */
static void drop_last_arguments(char *name, const char *start) {
    for (char *at = name; (at = strstr(at, start));) {
        const char *end = end_of_arguments(at);
        if (end && *end == '>')
            erase(at, end);
        else
            at++;
    }
}

void zp_class_name(zp_classes *classes, char *spelling, LLVMMetadataRef class, char *name,
                   size_t name_bytes) {
    static const char *const defaults[] = {", std::allocator<", ", std::equal_to<", ", std::hash<",
                                           ", std::less<", ", std::char_traits<"};
    replace_all(spelling, "__cxx11::", "");
    replace_all(spelling, "std::__1::", "std::");
    replace_all(spelling, "(anonymous namespace)::", "");
    replace_all(spelling, " >", ">");
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++)
        drop_last_arguments(spelling, defaults[i]);
    replace_all(spelling, "std::basic_string<char>", "std::string");

    bool is_long = strlen(spelling) > LONGEST_READABLE_NAME;
    const char *alias = is_long ? zp_debug_class_alias(classes, class) : NULL;
    snprintf(name, name_bytes, "%s", alias ? alias : spelling);
}

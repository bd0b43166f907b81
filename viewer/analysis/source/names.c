/* Shortens C++ names without parsing them: template arguments are found by counting angle brackets,
 * except those in the names of operators. */
#include "analysis/source/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "containers/strings.h"

#define ELLIPSIS "…"
#define DEEPEST_PARTIAL 3 /* names that still look alike at this depth are shown whole */

struct zp_name {
    ecoprof_id function;
    const char *whole; /* interned, so equal texts are equal pointers */
    char *text;
};

static size_t prefix_length(const char *text, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (zp_starts_with(text, prefixes[i])) return strlen(prefixes[i]);
    return 0;
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* The length of a token at `at` whose angle brackets are not a template's, or 0. */
static size_t operator_length(const char *name, const char *at) {
    static const char *const symbols[] = {"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "<", ">"};
    const size_t word = strlen("operator");
    if (at[0] == '-' && at[1] == '>') return 2;
    if (at[0] != 'o' || strncmp(at, "operator", word) != 0) return 0;
    if (at > name && is_in_word(at[-1])) return 0;
    size_t symbol = prefix_length(at + word, symbols, ZP_COUNT_OF(symbols));
    /* Clang writes the instance of operator< for T as operator<<T>. */
    if (symbol == 2 && at[word + 1] == '<' && is_in_word(at[word + 2])) symbol = 1;
    return word + symbol;
}

/* The length of an inline namespace or a tag at `at` that only versions a library, or 0. */
static size_t tag_length(const char *name, const char *at) {
    static const char *const tags[] = {"[abi:cxx11]"};
    static const char *const namespaces[] = {"__cxx11::", "__1::", "json_abi_", "lts_20"};
    if (*at == '[') return prefix_length(at, tags, ZP_COUNT_OF(tags));
    if (at == name || at[-1] != ':' || !prefix_length(at, namespaces, ZP_COUNT_OF(namespaces)))
        return 0;
    size_t length = 0;
    while (is_in_word(at[length])) length++;
    return strncmp(at + length, "::", 2) == 0 ? length + 2 : 0;
}

char *zp_name_shorten(const char *name, unsigned depth) {
    /* At worst, each "<" becomes "<…". */
    char *text = zp_allocate(strlen(name) + 1, sizeof ELLIPSIS), *end = text;
    unsigned open = 0;
    for (const char *at = name; *at;) {
        size_t tag = tag_length(name, at), token = operator_length(name, at);
        if (tag) {
            at += tag;
        } else if (token) {
            if (open <= depth) end = mempcpy(end, at, token);
            at += token;
        } else {
            if (*at == '>' && open > 0) open--;
            if (open <= depth) *end++ = *at;
            if (*at == '<' && open++ == depth && at[1] != '>') end = stpcpy(end, ELLIPSIS);
            at++;
        }
    }
    if (open > 0) end = stpcpy(text, name);
    *end = '\0';
    return zp_reallocate(text, end + 1 - text, 1);
}

const char *zp_name_last_part(const char *name) {
    const char *part = name;
    unsigned open = 0;
    for (const char *at = name; *at;) {
        size_t token = operator_length(name, at);
        if (*at == '<' || *at == '(') open++;
        if ((*at == '>' || *at == ')') && open > 0) open--;
        if (open == 0 && strncmp(at, "::", 2) == 0) part = at;
        if (open == 0 && strncmp(at, " > ", 3) == 0) part = at;
        at += token ? token : 1;
    }
    return part;
}

const char *zp_function_name(const ecoprof *profile, ecoprof_id id, bool full) {
    const ecoprof_function *function = &profile->functions.items[id];
    ecoprof_string name = full && function->full_name ? function->full_name : function->name;
    return name ? ecoprof_text(profile, name) : ZP_UNKNOWN_NAME;
}

void zp_names_add(zp_names *names, ecoprof_id function) {
    uint32_t *position = zp_map_at(&names->positions, function);
    if (*position) return;
    const char *whole = zp_function_name(names->profile, function, names->full);
    ZP_PUSH(&names->entries, (struct zp_name){function, whole, NULL});
    *position = names->entries.count;
}

typedef const char *name_getter(const zp_names *names, const struct zp_name *entry);

/* Flags, for free(), the entries whose text is also that of one with another `identity`. */
static bool *find_lookalikes(const zp_names *names, name_getter *identity) {
    size_t count = names->entries.count;
    const struct zp_name *entries = names->entries.items;
    bool *is_alike = zp_allocate(count, sizeof *is_alike);
    uint32_t *first_of = zp_allocate(count, sizeof *first_of);
    zp_map firsts = {0};
    for (size_t i = 0; i < count; i++) {
        const char *text = entries[i].text;
        uint32_t *first = zp_map_at(&firsts, zp_hash_text(text));
        if (!*first) *first = i + 1;
        first_of[i] = *first - 1;
        if (identity(names, &entries[i]) != identity(names, &entries[first_of[i]]))
            is_alike[first_of[i]] = true;
    }
    for (size_t i = 0; i < count; i++) is_alike[i] = is_alike[first_of[i]];
    zp_map_free(&firsts);
    free(first_of);
    return is_alike;
}

static const char *whole_name(const zp_names *names, const struct zp_name *entry) {
    (void)names;
    return entry->whole;
}

static const char *full_name(const zp_names *names, const struct zp_name *entry) {
    return zp_function_name(names->profile, entry->function, true);
}

/* Rewrites lookalikes from their `identity`, in more detail each round, until there are none. */
static void tell_apart(zp_names *names, name_getter *identity, unsigned depth) {
    for (bool found = true; found && depth <= DEEPEST_PARTIAL + 1; depth++) {
        bool *is_alike = find_lookalikes(names, identity);
        found = false;
        for (size_t i = 0; i < names->entries.count; i++) {
            struct zp_name *entry = &names->entries.items[i];
            if (!is_alike[i]) continue;
            const char *name = identity(names, entry);
            free(entry->text);
            entry->text =
                depth > DEEPEST_PARTIAL ? zp_format("%s", name) : zp_name_shorten(name, depth);
            found = true;
        }
        free(is_alike);
    }
}

void zp_names_settle(zp_names *names) {
    for (size_t i = 0; i < names->entries.count; i++) {
        struct zp_name *entry = &names->entries.items[i];
        entry->text =
            names->full ? zp_format("%s", entry->whole) : zp_name_shorten(entry->whole, 0);
    }
    if (names->full) return;
    tell_apart(names, whole_name, 1);
    if (names->tell_overloads) tell_apart(names, full_name, 0);
}

const char *zp_names_get(const zp_names *names, ecoprof_id function) {
    return names->entries.items[zp_map_get(&names->positions, function) - 1].text;
}

void zp_names_free(zp_names *names) {
    for (size_t i = 0; i < names->entries.count; i++) free(names->entries.items[i].text);
    free(names->entries.items);
    zp_map_free(&names->positions);
}

/* libiberty demangles these, since LLVM does not know the legacy mangling. It hands over its text
 * piece by piece and holds no memory meanwhile, so a jump bounds it. */
#include "writer/symbols/rust_names.h"

#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <demangle.h>

#include "demangle/demangle.h"
#include "writer/base/files.h"

typedef struct {
    ZP_ARRAY(char) text;
    jmp_buf when_full;
} output;

static void append(const char *piece, size_t length, void *context) {
    output *out = context;
    for (size_t i = 0; i < length; i++) {
        if (out->text.count + 1 == ZP_DEMANGLED_MAX_BYTES) longjmp(out->when_full, 1);
        ZP_PUSH(&out->text, piece[i]);
    }
}

static bool demangle(const char *symbol, output *out) {
    if (setjmp(out->when_full)) return true;
    return rust_demangle_callback(symbol, 0, append, out);
}

/* The ">" that closes the "<" at `text`, or the end. `as` becomes its own " as ", or NULL. */
static const char *find_close(const char *text, const char **as) {
    *as = NULL;
    for (int depth = 0; *text; text++) {
        depth += (*text == '<') - (*text == '>' && text[-1] != '-');
        if (depth == 0) break;
        if (depth == 1 && !*as && zp_starts_with(text, " as ")) *as = text;
    }
    return text;
}

/* Makes <app::Record as app::Score>::score read as app::Record::score, and f::<T> as f<T>, so
 * that reports shorten them as they do C++. A type such as [T] or &T keeps its brackets' place. */
static const char *plain_name(zp_pool *pool, const char *full) {
    char *name = zp_pool_text(pool, full, strlen(full));
    const char *as, *close = *full == '<' ? find_close(full, &as) : "";
    if (*close) {
        char *end = mempcpy(name, full + 1, (size_t)((as ? as : close) - full - 1));
        memcpy(end, close + 1, strlen(close + 1) + 1);
    }
    char *out = name;
    for (const char *at = name; *at; at++) {
        if (zp_starts_with(at, "::<") && !zp_starts_with(at, "::<impl ")) at += 2;
        *out++ = *at;
    }
    *out = '\0';
    return name;
}

static bool may_be_rust(const char *symbol) {
    return zp_starts_with(symbol, "_R") || (zp_starts_with(symbol, "_ZN") && strstr(symbol, "17h"));
}

bool zp_rust_is_library_path(const char *path) {
    return zp_starts_with(path, "/rustc/") || zp_starts_with(path, "/rust/deps/") ||
           zp_starts_with(path, "/usr/src/rustc-") || strstr(path, "/rustlib/src/") ||
           zp_starts_with(path, "/build/rustc-");
}

bool zp_rust_is_library(const zp_symbol_names *names, const char *path) {
    if (path) return zp_rust_is_library_path(path);
    const char *name = names->name;
    return names->linkage_name && may_be_rust(names->linkage_name) &&
           (zp_starts_with(name, "std::") || zp_starts_with(name, "core::") ||
            zp_starts_with(name, "alloc::"));
}

bool zp_rust_names(zp_pool *pool, const char *symbol, zp_symbol_names *names) {
    if (!may_be_rust(symbol)) return false;
    const char *suffix = strstr(symbol, ".llvm.");
    symbol = zp_pool_text(pool, symbol, suffix ? (size_t)(suffix - symbol) : strcspn(symbol, "@"));
    output out = {0};
    bool is_rust = demangle(symbol, &out) && out.text.count;
    if (is_rust) {
        const char *full = zp_pool_text(pool, out.text.items, out.text.count);
        *names = (zp_symbol_names){plain_name(pool, full), full, symbol};
    }
    free(out.text.items);
    return is_rust;
}

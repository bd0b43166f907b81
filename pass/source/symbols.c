#include "symbols.h"

#include "demangle/demangle.h"

#include <stdio.h>
#include <stdlib.h>

char *zp_symbol_readable(const char *symbol) {
    zp_demangled whole = zp_demangle(symbol, ZP_DEMANGLE_WHOLE);
    if (!whole.is_cut) return whole.text;
    free(whole.text);
    char *outline = zp_demangle_outline(symbol), *readable = NULL;
    if (outline && asprintf(&readable, "%s()", outline) < 0) readable = NULL;
    free(outline);
    return readable;
}

bool zp_symbol_is_constructor_or_destructor(const char *symbol) {
    zp_demangled base = zp_demangle(symbol, ZP_DEMANGLE_BASE_NAME);
    free(base.text);
    return base.is_constructor_or_destructor;
}

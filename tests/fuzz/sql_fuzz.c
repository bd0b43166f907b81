/* Any text as SQL is read within its bounds, and any text as a string leaves nothing but "?". */
#include <stdlib.h>
#include <string.h>

#include "features/redaction/sql.h"

static void redact(const char *sql, const char *expected) {
    for (zp_sql_dialect dialect = ZP_SQL_SQLITE; dialect <= ZP_SQL_POSTGRES; dialect++) {
        char chars[64];
        zp_text name = ZP_TEXT(chars);
        zp_sql_redact(sql, dialect, &name);
        if (expected && strcmp(chars, expected) != 0 && strcmp(chars, "? ...") != 0) abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size), *quoted = calloc(2 * size + 3, 1),
         *end = quoted;
    if (!text || !quoted) abort();
    redact(text, NULL);
    *end++ = '\'';
    for (const char *at = text; *at; at++) {
        if (*at == '\'') *end++ = '\'';
        *end++ = *at;
    }
    *end = '\'';
    redact(quoted, "?");
    free(text);
    free(quoted);
    return 0;
}

/* Takes out of SQL all that may be data: each string, blob and number becomes "?", comments go,
 * white space shrinks, and the list of an IN is one "?". What a database could read in two ways is
 * left out. */
#ifndef ZP_AGENT_SQL_H
#define ZP_AGENT_SQL_H

#include "base/text.h"

typedef enum { ZP_SQL_SQLITE, ZP_SQL_POSTGRES } zp_sql_dialect;

/* Adds to `name` as much as fits, and "..." for any rest. Returns the number of statements. */
uint32_t zp_sql_redact(const char *sql, zp_sql_dialect dialect, zp_text *name);

#endif

/* The part of a source line that a column points into. One line often holds several things that
 * its author would change separately:
 *
 *   for (auto &item : load(path)) total += price_of(item);
 *   '---------------' '--------'  '---------------------'
 *
 * A clause is a statement, the head of an if, for, while or switch, or either side of the colon in
 * a range-based for. The line alone is read, with no knowledge of its neighbours. */
#ifndef ZP_ANALYSIS_SOURCE_CLAUSE_H
#define ZP_ANALYSIS_SOURCE_CLAUSE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t start, length;  /* in bytes, without blanks, comments or a last semicolon */
    bool is_loop_variable; /* it is "for (auto &item :", and reads better with " ...)" after it */
} zp_clause;

/* `column` counts bytes from 1. If it is 0 or past the end, the clause is the whole line. */
zp_clause zp_clause_at(const char *line, size_t column);

#endif

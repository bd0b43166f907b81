/* A profile's history (history_tables.h), and what its rows held at any moment of it. */
#ifndef ZP_ANALYSIS_HISTORY_HISTORY_H
#define ZP_ANALYSIS_HISTORY_HISTORY_H

#include <ecoprof.h>

typedef struct {
    const ecoprof *profile;
    size_t count; /* of slices; 0 if the profile has no history */
    const int64_t *starts_ns, *ends_ns, *cpu_ns, *peak_bytes;
    int64_t wall_ns;
} zp_history;

/* Its slices are in order, and within the run. */
zp_history zp_history_of(const ecoprof *profile);

/* The nearest moment that is inside no slice. */
int64_t zp_history_round(const zp_history *history, int64_t time_ns);
/* How many slices come before such a moment. */
size_t zp_slices_before(const zp_history *history, int64_t time_ns);

/* What the rows of one column gained, with every row and slice in range. */
typedef struct {
    size_t count;
    const int64_t *rows, *slices, *amounts;
} zp_gains;

/* `column` is an amount of `table`. There are none if it has no history. */
zp_gains zp_gains_of(const zp_history *history, const ecoprof_table *table, const char *column);

/* Whether the history follows the table, even if its rows gained nothing before the last slice. */
bool zp_table_has_history(const char *table);
/* Whether the column is what was held at a moment, as opposed to a sum over time. */
bool zp_column_is_level(const char *column);
/* Whether it is time that is counted when it ends, and so may reach back before its slice. */
bool zp_column_is_elapsed(const char *column);

/* Each row's amount as it was at a rounded moment, for free(). */
int64_t *zp_amounts_at(const zp_history *history, const ecoprof_table *table, const char *column,
                       int64_t time_ns);

/* The same for the live bytes of the table "heap", at the largest heap between two such moments.
 * `*total_bytes` becomes that heap. */
int64_t *zp_bytes_at_peak(const zp_history *history, int64_t from_ns, int64_t to_ns,
                          int64_t *total_bytes);

#endif

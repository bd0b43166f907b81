/* When each row of a table got its amounts. A step that fills a table also says which counter of
 * the recording each amount came from, and the amount is divided among the slices as that counter
 * grew. The parts always add up to the amount. history_tables.h describes the result. */
#ifndef ZP_WRITER_CONVERT_HISTORY_H
#define ZP_WRITER_CONVERT_HISTORY_H

#include "writer/convert/steps.h"

/* A weighted sum of neighbouring words of the recording. */
typedef struct {
    zp_offset offset;
    double weights[ZP_CHANGE_WORDS];
    double value; /* as the recording has it now */
} zp_counter;

static inline zp_counter zp_counter_at(zp_offset offset, uint64_t value) {
    return (zp_counter){offset, {1}, (double)value};
}

/* Where the counters of one of the recording's cells are. */
zp_offset zp_offset_of_counters(const zp_conversion *self, const zp_cell *cell);
/* `word` points into the cell. */
zp_counter zp_counter_in_cell(const zp_conversion *self, const zp_cell *cell, const uint64_t *word);

typedef struct {
    uint32_t slice;
    int64_t amount;
} zp_portion;
typedef ZP_ARRAY(zp_portion) zp_portions;

/* The portions, oldest first and none of them 0. There are none if the run is one slice. */
zp_portions zp_history_divide(const zp_conversion *self, zp_counter counter, int64_t amount);

/* `values` is like a row of `table`, but its keys do not matter. */
void zp_history_add(zp_conversion *self, const ecoprof_table *table, size_t row, uint32_t slice,
                    const int64_t *values);

/* Both of the above, for one column. */
void zp_history_follow(zp_conversion *self, const ecoprof_table *table, size_t row, size_t column,
                       int64_t amount, zp_counter counter);

#endif

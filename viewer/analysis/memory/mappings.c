#include "analysis/memory/mappings.h"

#include <stdlib.h>

#include "containers/array.h"

zp_mapped zp_mappings_sum(const zp_selection *selection, const zp_groups *groups,
                          zp_mapped *by_group) {
    static const char *const places[ZP_MAPPED_COUNT][2] = {
        {"mappings", "live_anonymous_bytes"},
        {"mappings", "live_file_bytes"},
        {"mappings", "live_reserved_bytes"},
        {"resident_mappings", "live_resident_bytes"},
        {"resident_mappings", "peak_resident_bytes"}};
    zp_mapped total = {0};
    for (zp_mapped_figure figure = 0; figure < ZP_MAPPED_COUNT; figure++) {
        zp_metric_rows rows =
            zp_column_rows(selection->profile, places[figure][0], places[figure][1]);
        for (size_t row = 0; row < rows.row_count; row++) {
            if (!zp_selection_keeps(selection, &rows, row)) continue;
            total.bytes[figure] += rows.amounts[row];
            if (groups)
                by_group[groups->of_stack[rows.stacks[row]]].bytes[figure] += rows.amounts[row];
        }
    }
    return total;
}

zp_ranking zp_mappings_rank(const zp_mapped *by_group, size_t count, size_t limit) {
    const int64_t page_bytes = 4096;
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (size_t id = 0; id < count; id++) {
        const int64_t *bytes = by_group[id].bytes;
        scores[id] = bytes[ZP_MAPPED_RESIDENT] / 2 + bytes[ZP_MAPPED_RESIDENT_AT_PEAK] / 2 +
                     bytes[ZP_MAPPED_ANONYMOUS] / 64 + (bytes[ZP_MAPPED_ANONYMOUS] > 0) +
                     bytes[ZP_MAPPED_FILE] / page_bytes + bytes[ZP_MAPPED_RESERVED] / page_bytes;
    }
    zp_ranking top = zp_rank(scores, count, limit);
    free(scores);
    return top;
}

#include "analysis/threads/holders.h"

#include <stdlib.h>

#include "containers/array.h"
#include "containers/map.h"

static int compare_holders(const void *left, const void *right) {
    const zp_holder *one = left, *other = right;
    if (one->caused_ns != other->caused_ns) return one->caused_ns > other->caused_ns ? -1 : 1;
    if (one->group != other->group) return one->group < other->group ? -1 : 1;
    return (one->lock > other->lock) - (one->lock < other->lock);
}

zp_holders zp_holders_by(const zp_selection *selection, const zp_groups *groups) {
    zp_metric_rows rows = zp_selection_rows(selection, ZP_METRIC_CAUSED_WAIT);
    const int64_t *locks = ecoprof_find_column(rows.table, "lock", ECOPROF_STRING);
    const int64_t *holds = ecoprof_find_column(rows.table, "holds", ECOPROF_AMOUNT);
    zp_holders holders = {.items = zp_allocate(rows.row_count + 1, sizeof(zp_holder))};
    zp_map numbers = {0};
    for (size_t row = 0; row < rows.row_count; row++) {
        if (rows.amounts[row] <= 0 || !zp_selection_keeps(selection, &rows, row)) continue;
        zp_holder key = {.group = groups->of_stack[rows.stacks[row]],
                         .lock = locks ? (ecoprof_string)locks[row] : 0};
        uint32_t *number = zp_map_at(&numbers, zp_key_pair(key.group, key.lock));
        if (!*number) {
            holders.items[holders.count++] = key;
            *number = holders.count;
        }
        holders.items[*number - 1].holds += holds ? holds[row] : 0;
        holders.items[*number - 1].caused_ns += rows.amounts[row];
    }
    zp_map_free(&numbers);
    qsort(holders.items, holders.count, sizeof *holders.items, compare_holders);
    return holders;
}

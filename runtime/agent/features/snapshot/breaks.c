#include "features/snapshot/breaks.h"

/* Past this, the last part grows over malloc's memory too, which can only hide a leak. */
#define PART_LIMIT 1024

static zp_range parts[PART_LIMIT];
static size_t part_count;

void zp_break_moved(uintptr_t from, uintptr_t to) {
    uintptr_t kept_end = zp_smaller(from, to);
    while (part_count && parts[part_count - 1].start >= kept_end) part_count--;
    zp_range *last = part_count ? &parts[part_count - 1] : NULL;
    if (last && (last->end >= kept_end || (to > from && part_count == PART_LIMIT)))
        last->end = to;
    else if (to > from)
        parts[part_count++] = (zp_range){from, to};
}

const zp_range *zp_break_parts(size_t *count) {
    *count = part_count;
    return parts;
}

/* Who made other threads wait: the metric caused-wait, by a group of stacks and by lock. */
#ifndef ZP_ANALYSIS_THREADS_HOLDERS_H
#define ZP_ANALYSIS_THREADS_HOLDERS_H

#include "analysis/costs/selection.h"

typedef struct {
    uint32_t group;
    ecoprof_string lock; /* the variable's name; 0 stands for all the locks that have none */
    int64_t holds;       /* for which another thread waited */
    int64_t caused_ns;
} zp_holder;

typedef struct {
    zp_holder *items;
    size_t count;
} zp_holders;

/* Longest wait first. Free `items`. */
zp_holders zp_holders_by(const zp_selection *selection, const zp_groups *groups);

#endif

/* The sentences around advice, which the text report and the page share. Each is for free(). */
#ifndef ZP_REPORT_ADVICE_WORDS_H
#define ZP_REPORT_ADVICE_WORDS_H

#include "analysis/advice/advice.h"
#include "containers/strings.h"

#define ZP_NO_ADVICE                                                                               \
    "zprof found no change that would save 1% of the time or the allocations. It looks for "       \
    "needless copies, containers that grow or keep spare room, buffers made anew in a loop, and "  \
    "locks that others wait for."

/* "Saves 720,000 allocations and about 4% of CPU." */
char *zp_advice_saving(const zp_advice_list *list, const zp_advice *advice);
/* How far it can be trusted, or NULL. It is not to be freed. */
const char *zp_advice_grounds(const zp_advice *advice);

/* What the run lacks for some kind of advice, with the option that would supply it. */
zp_strings zp_advice_gaps(const zp_selection *mine);
/* Of those, the one that would surely help; or NULL. It is not to be freed. */
const char *zp_advice_main_gap(const zp_selection *mine);
/* The one about `shrink`; see zp_shrink_needs_snapshot. */
const char *zp_advice_gap_of_shrink(const zp_selection *mine, bool only_reserved);

#endif

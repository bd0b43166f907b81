/* What each thread does, going by its samples. Names and entry points seldom say: few programs name
 * their threads, and many start them all in one function. `mine` charges library cost to the
 * user's code. Each result is indexed by thread id, and is for free(). */
#ifndef ZP_ANALYSIS_THREADS_JOBS_H
#define ZP_ANALYSIS_THREADS_JOBS_H

#include "analysis/costs/selection.h"

/* The function in which each thread spent most, or 0. */
ecoprof_id *zp_hottest_functions(const zp_selection *mine);

/* The CPU time that each spent in one function. */
int64_t *zp_times_in_function(const zp_selection *mine, ecoprof_id function);

#endif

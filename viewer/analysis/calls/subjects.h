/* From a name that the user typed to the functions that it means. A subject is one definition in
 * the source, so the instances of a template are one subject and overloads are several. */
#ifndef ZP_ANALYSIS_CALLS_SUBJECTS_H
#define ZP_ANALYSIS_CALLS_SUBJECTS_H

#include "analysis/calls/tree.h"
#include "analysis/costs/ranking.h"

/* For each function, the first of its subject if `name` means it, and otherwise 0. For free().
 * The closest kind of match that there is counts: the whole name, then the name without template
 * arguments or leading scopes, then any part of it. */
ecoprof_id *zp_subjects_named(const ecoprof *profile, const char *name);

/* Fails with an error if `name` means no function. */
bool zp_subject_require(const ecoprof *profile, const char *name, ecoprof_error *error);

/* The subjects that are in the tree, by their first function and dearest first. */
zp_ranking zp_subjects_rank(const zp_selection *selection, const zp_tree *tree,
                            const ecoprof_id *subjects, zp_metric metric);

#endif

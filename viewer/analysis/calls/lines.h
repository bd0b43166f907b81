/* Grouping stacks by the place in the source that they are charged to. A group is the id of one of
 * its frames. Free `of_stack` afterwards. */
#ifndef ZP_ANALYSIS_CALLS_LINES_H
#define ZP_ANALYSIS_CALLS_LINES_H

#include "analysis/costs/selection.h"

/* One group for each line of each function. */
zp_groups zp_group_by_line(const zp_selection *selection);

/* One group for each line of each file, so that a template's instances, or a function and its
 * lambda, count together. Frames without a line are grouped by function. */
zp_groups zp_group_by_place(const zp_selection *selection);

/* One group for each clause of a line whose text is known, whichever instance of a template it is
 * in. Other frames are grouped by line. */
zp_groups zp_group_by_clause(const zp_selection *selection);
/* For each frame, its group among those. For free(). */
ecoprof_id *zp_clauses_of_frames(const zp_selection *selection);

/* Whether the frame is on a line that only opens its function, and so is in the prologue. */
bool zp_frame_is_entry(const ecoprof *profile, const ecoprof_frame *frame);

/* Moves what a function itself spends at its last brace into the clause of its entry. Together
 * they are the cost of calling it. `clauses` is from zp_clauses_of_frames. */
void zp_join_returns_to_entries(const zp_selection *selection, const ecoprof_id *clauses,
                                zp_groups *groups);

/* The text of the frame's clause, for free(), or NULL if the profile does not have it. */
char *zp_frame_clause(const ecoprof *profile, const ecoprof_frame *frame);

/* The same for a table: failing a clause that says something, it names the function. */
char *zp_frame_code(const ecoprof *profile, const ecoprof_frame *frame);

/* Tells a clause's frame from the others of its line, in any reading of the run. Never 0. */
uint32_t zp_clause_key(const ecoprof *profile, const ecoprof_frame *frame);

/* "file.c:12" with the file's base name, or else the name of the function's module. For free(). */
char *zp_place(const ecoprof *profile, ecoprof_id function, ecoprof_string file, uint32_t line);

/* The frame's place, or its function if it has no file. For free(). */
char *zp_frame_label(const ecoprof *profile, const ecoprof_frame *frame);

#endif

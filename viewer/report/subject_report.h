/* What --callers and --source share: finding the functions that the argument means, and going
 * through the dearest of them. */
#ifndef ZP_REPORT_SUBJECT_REPORT_H
#define ZP_REPORT_SUBJECT_REPORT_H

#include "analysis/calls/tree.h"
#include "report/cost_table.h"
#include "report/section.h"

typedef struct {
    const zp_report *report;
    zp_tree tree;         /* by line */
    ecoprof_id *subjects; /* as from zp_subjects_named */
    ecoprof_id function;  /* the subject at hand */
    zp_cost_table costs;  /* empty; what is put there is freed afterwards */
    zp_page *page;        /* with the subject's heading on it; or else NULL, and */
    json_object *object;  /* this has its name and place */
} zp_subject;

/* Fills the subject's costs. `rows` has a row for each node of the tree, and a stack counts once in
 * a row. Row `total_row` gets all that ran inside the subject. */
void zp_subject_sum_costs(zp_subject *subject, const uint32_t *rows, size_t row_count,
                          size_t total_row);

typedef void zp_subject_shower(zp_subject *subject);

void zp_subjects_print(const zp_report *report, zp_subject_shower *show, zp_page *page);
/* Appends an object for each subject to `list`. */
void zp_subjects_describe(const zp_report *report, zp_subject_shower *show, json_object *list);

#endif

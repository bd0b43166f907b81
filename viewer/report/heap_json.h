/* A heap snapshot for programs: the key "heap" of the JSON report. */
#ifndef ZP_REPORT_HEAP_JSON_H
#define ZP_REPORT_HEAP_JSON_H

#include "analysis/heap/sums.h"
#include "report/section.h"

void zp_heap_describe(const zp_report *report, json_object *root);

/* Sets the keys "blocks" and "bytes". */
void zp_json_set_heap_amount(json_object *object, zp_heap_amount amount);

#endif

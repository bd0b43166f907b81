/* A heap snapshot for programs: the key "heap" of the JSON report. */
#ifndef ZP_REPORT_HEAP_JSON_H
#define ZP_REPORT_HEAP_JSON_H

#include "report/section.h"

void zp_heap_describe(const zp_report *report, json_object *root);

#endif

/* The RSS and its parts, for people and as JSON. */
#ifndef ZP_REPORT_RSS_H
#define ZP_REPORT_RSS_H

#include "report/section.h"

void zp_rss_print(const zp_report *report, zp_page *page);
void zp_rss_describe(const zp_report *report, json_object *object);

/* One paragraph if the peak RSS is far above the heap's, and otherwise nothing. Returns which. */
bool zp_rss_print_if_far_above_heap(const zp_report *report, zp_page *page);

/* Sets null for a value below 0. */
void zp_json_set_if_read(json_object *object, const char *key, int64_t value);

#endif

/* Filling a JSON report, on json-c. Text may be anything, and comes out as valid UTF-8. */
#ifndef ZP_OUTPUT_JSON_H
#define ZP_OUTPUT_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "analysis/costs/selection.h"

/* NULL gives null, as does empty text. */
json_object *zp_json_text(const char *text);

/* Each sets a key. One that is set again keeps its place. */
void zp_json_set_text(json_object *object, const char *key, const char *text);
void zp_json_set_number(json_object *object, const char *key, int64_t number);
void zp_json_set_flag(json_object *object, const char *key, bool flag);
/* `sums[id]`, time in microseconds, or null if `sums` is NULL. */
void zp_json_set_amount(json_object *object, const char *key, zp_metric metric, const int64_t *sums,
                        size_t id);
/* The selection's best total, or null if the metric was not recorded. */
void zp_json_set_total(json_object *object, const char *key, const zp_selection *selection,
                       zp_metric metric);
/* "file" and "line", each null if unknown. */
void zp_json_set_place(json_object *object, const ecoprof *profile, ecoprof_string file,
                       uint32_t line);

/* Each returns a new, empty member, which its parent owns. */
json_object *zp_json_set_object(json_object *object, const char *key);
json_object *zp_json_set_array(json_object *object, const char *key);
json_object *zp_json_add_row(json_object *array);

void zp_json_print(json_object *root, FILE *out);

#endif

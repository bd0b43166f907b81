/* Builds JSON with json-c. It escapes quotes and control characters but passes invalid UTF-8
 * through, so that is replaced here. */
#include "output/json.h"

#include <stdlib.h>

#include "analysis/costs/estimates.h"
#include "terminal/progress.h"
#include "terminal/text.h"

json_object *zp_json_text(const char *text) {
    if (!text || !*text) return NULL;
    char *valid = zp_text_for_escaping(text);
    json_object *string = json_object_new_string(valid);
    free(valid);
    return string;
}

static json_object *set(json_object *object, const char *key, json_object *value) {
    json_object_object_add(object, key, value);
    return value;
}

void zp_json_set_text(json_object *object, const char *key, const char *text) {
    set(object, key, zp_json_text(text));
}

void zp_json_set_number(json_object *object, const char *key, int64_t number) {
    set(object, key, json_object_new_int64(number));
}

void zp_json_set_flag(json_object *object, const char *key, bool flag) {
    set(object, key, json_object_new_boolean(flag));
}

void zp_json_set_amount(json_object *object, const char *key, zp_metric metric, const int64_t *sums,
                        size_t id) {
    int64_t divisor = zp_metrics[metric].unit == ZP_UNIT_NANOSECONDS ? 1000 : 1;
    set(object, key, sums ? json_object_new_int64(sums[id] / divisor) : NULL);
}

void zp_json_set_total(json_object *object, const char *key, const zp_selection *selection,
                       zp_metric metric) {
    int64_t total = zp_best_total(selection, metric).amount;
    bool is_recorded = zp_metric_is_recorded(selection->profile, metric);
    zp_json_set_amount(object, key, metric, is_recorded ? &total : NULL, 0);
}

void zp_json_set_place(json_object *object, const ecoprof *profile, ecoprof_string file,
                       uint32_t line) {
    zp_json_set_text(object, "file", ecoprof_text(profile, file));
    set(object, "line", line ? json_object_new_int64(line) : NULL);
}

json_object *zp_json_set_object(json_object *object, const char *key) {
    return set(object, key, json_object_new_object());
}

json_object *zp_json_set_array(json_object *object, const char *key) {
    return set(object, key, json_object_new_array());
}

json_object *zp_json_add_row(json_object *array) {
    json_object *row = json_object_new_object();
    json_object_array_add(array, row);
    return row;
}

void zp_json_print(json_object *root, FILE *out) {
    int layout = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    const char *text = json_object_to_json_string_ext(root, layout);
    zp_progress_make_way_for(out);
    fprintf(out, "%s\n", text);
}

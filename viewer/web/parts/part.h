/* The page's data comes in parts, which it loads as a view needs them. A part is JSON for what is
 * small and columns of integers for what is large; page/data.js reads it.
 *
 *   JSON's length | JSON | each column's values
 *
 * The numbers are zigzag varints. The JSON lists the "columns": [[name, count, is_delta], ...]. */
#ifndef ZP_WEB_PARTS_PART_H
#define ZP_WEB_PARTS_PART_H

#include "containers/array.h"
#include "containers/map.h"
#include "output/json.h"

typedef ZP_ARRAY(uint8_t) zp_buffer;

typedef struct {
    const char *name;
    bool is_delta; /* each value is stored as its difference from the last */
    int64_t last;
    size_t count;
    zp_buffer bytes;
} zp_part_column;

typedef struct {
    json_object *json;
    ZP_ARRAY(zp_part_column *) columns;
} zp_part;

zp_part zp_part_create(void);
/* Frees the part, and returns its bytes. */
zp_buffer zp_part_finish(zp_part *part);

/* Each returns an empty column, which the part owns. `name` must outlive it. A delta column is
 * smaller where neighbours are close. */
zp_part_column *zp_part_add_column(zp_part *part, const char *name);
zp_part_column *zp_part_add_delta_column(zp_part *part, const char *name);
void zp_column_push(zp_part_column *column, int64_t value);

/* Adds a whole column. */
void zp_part_add_values(zp_part *part, const char *name, const int64_t *values, size_t count);

/* Appends to a JSON array. Unlike in a report, no text is "", never null. */
void zp_part_push_text(json_object *array, const char *text);
/* The same, and frees `text`. */
void zp_part_take_text(json_object *array, char *text);

/* A JSON array that holds each of a profile's strings at most once. Free `numbers`. */
typedef struct {
    json_object *array;
    zp_map numbers;
} zp_text_list;

/* Returns the string's index in the array. */
uint32_t zp_text_list_add(zp_text_list *list, const ecoprof *profile, ecoprof_string string);

#endif

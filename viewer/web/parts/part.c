/* Columns are encoded as they are filled, so a part takes little more memory than its bytes. */
#include "web/parts/part.h"

#include <stdlib.h>
#include <string.h>

#include "terminal/text.h"

#define LONGEST_VARINT 10

static void push_varint(zp_buffer *buffer, uint64_t value) {
    ZP_RESERVE(buffer, buffer->count + LONGEST_VARINT);
    for (; value >= 0x80; value >>= 7) buffer->items[buffer->count++] = value | 0x80;
    buffer->items[buffer->count++] = value;
}

static void push_bytes(zp_buffer *buffer, const void *bytes, size_t size) {
    if (size == 0) return;
    ZP_RESERVE(buffer, buffer->count + size);
    memcpy(buffer->items + buffer->count, bytes, size);
    buffer->count += size;
}

zp_part zp_part_create(void) {
    return (zp_part){.json = json_object_new_object()};
}

zp_buffer zp_part_finish(zp_part *part) {
    json_object *directory = zp_json_set_array(part->json, "columns");
    for (size_t i = 0; i < part->columns.count; i++) {
        const zp_part_column *column = part->columns.items[i];
        json_object *entry = json_object_new_array();
        json_object_array_add(entry, json_object_new_string(column->name));
        json_object_array_add(entry, json_object_new_int64((int64_t)column->count));
        json_object_array_add(entry, json_object_new_boolean(column->is_delta));
        json_object_array_add(directory, entry);
    }
    size_t length;
    const char *text =
        json_object_to_json_string_length(part->json, JSON_C_TO_STRING_PLAIN, &length);
    zp_buffer whole = {0};
    push_varint(&whole, length << 1);
    push_bytes(&whole, text, length);
    for (size_t i = 0; i < part->columns.count; i++) {
        zp_part_column *column = part->columns.items[i];
        push_bytes(&whole, column->bytes.items, column->bytes.count);
        free(column->bytes.items);
        free(column);
    }
    free(part->columns.items);
    json_object_put(part->json);
    return whole;
}

zp_part_column *zp_part_add_column(zp_part *part, const char *name) {
    zp_part_column *column = zp_allocate(1, sizeof *column);
    column->name = name;
    ZP_PUSH(&part->columns, column);
    return column;
}

zp_part_column *zp_part_add_delta_column(zp_part *part, const char *name) {
    zp_part_column *column = zp_part_add_column(part, name);
    column->is_delta = true;
    return column;
}

void zp_column_push(zp_part_column *column, int64_t value) {
    uint64_t stored = (uint64_t)value - (uint64_t)column->last;
    if (column->is_delta) column->last = value;
    push_varint(&column->bytes, stored << 1 ^ -(stored >> 63));
    column->count++;
}

void zp_part_add_values(zp_part *part, const char *name, const int64_t *values, size_t count) {
    zp_part_column *column = zp_part_add_column(part, name);
    for (size_t i = 0; i < count; i++) zp_column_push(column, values[i]);
}

void zp_part_push_text(json_object *array, const char *text) {
    char *valid = zp_text_for_escaping(text ? text : "");
    json_object_array_add(array, json_object_new_string(valid));
    free(valid);
}

void zp_part_take_text(json_object *array, char *text) {
    zp_part_push_text(array, text);
    free(text);
}

uint32_t zp_text_list_add(zp_text_list *list, const ecoprof *profile, ecoprof_string string) {
    uint32_t *number = zp_map_at(&list->numbers, string);
    if (!*number) {
        zp_part_push_text(list->array, ecoprof_text(profile, string));
        *number = json_object_array_length(list->array);
    }
    return *number - 1;
}

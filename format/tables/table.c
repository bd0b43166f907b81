/* Tables of measurements, stored by column. Rows get a hash index only once they are summed. */
#include "tables/lists.h"

#include "containers/array.h"
#include "containers/map.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ecoprof_table table;
    size_t row_capacity;
    zp_index rows; /* an id is the row's number plus 1 */
} indexed_table;

ecoprof_table *ecoprof_add_table(ecoprof *profile, const char *name, const ecoprof_column *columns,
                                 size_t column_count) {
    assert(column_count > 0 && column_count <= ECOPROF_MAX_COLUMNS);
    ecoprof_table *table = zp_allocate(1, sizeof(indexed_table));
    table->name = zp_format("%s", name);
    table->column_count = column_count;
    for (size_t i = 0; i < column_count; i++)
        table->columns[i] = (ecoprof_column){zp_format("%s", columns[i].name), columns[i].kind,
                                             zp_allocate(0, sizeof(int64_t))};
    ZP_PUSH(&profile->tables, table);
    return table;
}

void zp_table_free(ecoprof_table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        free((char *)table->columns[i].name);
        free(table->columns[i].values);
    }
    zp_index_free(&((indexed_table *)table)->rows);
    free((char *)table->name);
    free(table);
}

const ecoprof_table *ecoprof_find_table(const ecoprof *profile, const char *name) {
    for (size_t i = 0; i < profile->tables.count; i++)
        if (strcmp(profile->tables.items[i]->name, name) == 0) return profile->tables.items[i];
    return NULL;
}

const int64_t *ecoprof_find_column(const ecoprof_table *table, const char *name,
                                   ecoprof_kind kind) {
    for (size_t i = 0; table && i < table->column_count; i++) {
        const ecoprof_column *column = &table->columns[i];
        if (column->kind == kind && strcmp(column->name, name) == 0) return column->values;
    }
    return NULL;
}

size_t zp_table_extend(ecoprof_table *table, size_t count) {
    size_t *capacity = &((indexed_table *)table)->row_capacity;
    size_t first = table->row_count;
    table->row_count += count;
    if (table->row_count <= *capacity) return first;
    *capacity = table->row_count * 2;
    for (size_t i = 0; i < table->column_count; i++) {
        ecoprof_column *column = &table->columns[i];
        column->values = zp_reallocate(column->values, *capacity, sizeof(int64_t));
    }
    return first;
}

void ecoprof_add_row(ecoprof_table *table, const int64_t *values) {
    size_t row = zp_table_extend(table, 1);
    for (size_t i = 0; i < table->column_count; i++) table->columns[i].values[row] = values[i];
}

typedef struct {
    const ecoprof_table *table;
    const int64_t *values;
} row_key;

static bool is_row(const void *wanted, uint32_t id) {
    const row_key *key = wanted;
    for (size_t i = 0; i < key->table->column_count; i++) {
        const ecoprof_column *column = &key->table->columns[i];
        if (column->kind != ECOPROF_AMOUNT && column->values[id - 1] != key->values[i])
            return false;
    }
    return true;
}

static uint64_t hash_key(const ecoprof_table *table, const int64_t *values) {
    int64_t key[ECOPROF_MAX_COLUMNS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].kind != ECOPROF_AMOUNT) key[count++] = values[i];
    return zp_hash_bytes(key, count * sizeof *key);
}

static void index_new_rows(const ecoprof_table *table, zp_index *rows) {
    for (size_t row = rows->count; row < table->row_count; row++) {
        int64_t values[ECOPROF_MAX_COLUMNS];
        for (size_t i = 0; i < table->column_count; i++) values[i] = table->columns[i].values[row];
        zp_index_add(rows, hash_key(table, values), row + 1);
    }
}

size_t ecoprof_sum_row(ecoprof_table *table, const int64_t *values) {
    zp_index *rows = &((indexed_table *)table)->rows;
    index_new_rows(table, rows);
    uint32_t id = zp_index_find(rows, hash_key(table, values), is_row, &(row_key){table, values});
    if (!id) {
        ecoprof_add_row(table, values);
        return table->row_count - 1;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        int64_t *sum = &table->columns[i].values[id - 1];
        if (table->columns[i].kind == ECOPROF_AMOUNT)
            *sum = (int64_t)((uint64_t)*sum + (uint64_t)values[i]);
    }
    return id - 1;
}

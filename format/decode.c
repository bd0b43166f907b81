/* From the file's bytes to the model. The content is split into its top-level fields, and
 * protobuf-c unpacks one at a time, so its copy of the data is never more than a chunk. Each
 * function returns what is wrong with the file, or NULL. */
#include "envelope.h"
#include "tables/lists.h"

#include "containers/array.h"
#include "ecoprof.pb-c.h"
#include "heap/graph.h"
#include "heap/wire.h"

#include <string.h>
#include <zlib.h>

#define MAX_PIECE_BYTES (16 << 20)
#define MAX_RUN_BYTES 1024
#define RUN_TAG (4 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)

typedef Ecoprof__Wire__Chunk wire_chunk;
typedef Ecoprof__Wire__Column wire_column;

static void take_run(ecoprof *profile, const Ecoprof__Wire__Run *wire) {
    profile->run = (ecoprof_run){
        .program = wire->program,
        .pid = wire->pid,
        .clock = (ecoprof_clock)wire->clock,
        .ending = (ecoprof_ending)wire->ending,
        .ending_code = wire->ending_code,
        .complete = wire->complete,
        .period_ns = wire->period_ns,
        .start_unix_ns = wire->start_unix_ns,
        .wall_ns = wire->wall_ns,
        .cpu_ns = wire->cpu_ns,
    };
}

static const char *take_strings(ecoprof *profile, const Ecoprof__Wire__Strings *wire) {
    for (size_t i = 0; i < wire->n_texts; i++) {
        ProtobufCBinaryData text = wire->texts[i];
        size_t next_id = profile->strings.count;
        if (text.len > ECOPROF_MAX_STRING_BYTES) return "a string is longer than the limit";
        if (text.len == 0 || memchr(text.data, '\0', text.len) ||
            ecoprof_add_bytes(profile, (const char *)text.data, text.len) != next_id)
            return "a string is empty, repeated or holds a NUL";
    }
    return NULL;
}

static const wire_column *find_column(const wire_chunk *chunk, const char *name) {
    for (size_t i = 0; i < chunk->n_columns; i++)
        if (strcmp(chunk->columns[i]->name, name) == 0) return chunk->columns[i];
    return NULL;
}

/* Columns that this version does not know are skipped, and those that the file lacks stay 0. */
static const char *take_entries(ecoprof *profile, zp_list_kind kind, const wire_chunk *chunk,
                                size_t row_count) {
    const zp_list_shape *shape = &zp_list_shapes[kind];
    uint32_t *fields = zp_list_extend(profile, kind, row_count);
    for (size_t field = 0; field < shape->field_count; field++) {
        const wire_column *column = find_column(chunk, shape->fields[field].name);
        for (size_t row = 0; column && row < row_count; row++) {
            if ((uint64_t)column->values[row] > UINT32_MAX) return "a number is out of range";
            fields[row * shape->field_count + field] = (uint32_t)column->values[row];
        }
    }
    return NULL;
}

static const char *take_facts(ecoprof *profile, const wire_chunk *chunk, size_t row_count) {
    const wire_column *names = find_column(chunk, "name"), *values = find_column(chunk, "value");
    if (!names || !values) return "its facts lack a column";
    for (size_t row = 0; row < row_count; row++) {
        if ((uint64_t)names->values[row] > UINT32_MAX) return "a number is out of range";
        ZP_PUSH(&profile->facts, (ecoprof_fact){names->values[row], values->values[row]});
    }
    return NULL;
}

static ecoprof_table *add_table_like(ecoprof *profile, const wire_chunk *chunk) {
    ecoprof_column columns[ECOPROF_MAX_COLUMNS];
    for (size_t i = 0; i < chunk->n_columns; i++)
        columns[i] =
            (ecoprof_column){chunk->columns[i]->name, (ecoprof_kind)chunk->columns[i]->kind, NULL};
    return ecoprof_add_table(profile, chunk->table, columns, chunk->n_columns);
}

static bool has_columns_of(const wire_chunk *chunk, const ecoprof_table *table) {
    for (size_t i = 0; i < chunk->n_columns && i < table->column_count; i++)
        if (strcmp(chunk->columns[i]->name, table->columns[i].name) != 0 ||
            (ecoprof_kind)chunk->columns[i]->kind != table->columns[i].kind)
            return false;
    return chunk->n_columns == table->column_count;
}

static const char *take_rows(ecoprof *profile, const wire_chunk *chunk, size_t row_count) {
    ecoprof_table *table = (ecoprof_table *)ecoprof_find_table(profile, chunk->table);
    if (!table && profile->tables.count == ECOPROF_MAX_TABLES)
        return "it has more tables than the limit";
    if (!table) table = add_table_like(profile, chunk);
    if (!has_columns_of(chunk, table)) return "a table changes its columns";
    size_t first = zp_table_extend(table, row_count);
    for (size_t i = 0; row_count > 0 && i < table->column_count; i++)
        memcpy(table->columns[i].values + first, chunk->columns[i]->values,
               row_count * sizeof(int64_t));
    return NULL;
}

static const char *take_snapshot_rows(ecoprof *profile, const wire_chunk *chunk, size_t row_count) {
    ecoprof_table rows = {chunk->table, row_count, .column_count = chunk->n_columns};
    for (size_t i = 0; i < chunk->n_columns; i++) {
        const wire_column *column = chunk->columns[i];
        rows.columns[i] =
            (ecoprof_column){column->name, (ecoprof_kind)column->kind, column->values};
    }
    return zp_snapshot_decode(profile, &rows);
}

static const char *take_chunk(ecoprof *profile, const wire_chunk *chunk) {
    if (chunk->n_columns == 0 || chunk->n_columns > ECOPROF_MAX_COLUMNS)
        return "a table has no columns, or more than the limit";
    size_t row_count = chunk->columns[0]->n_values;
    for (size_t i = 0; i < chunk->n_columns; i++) {
        if (chunk->columns[i]->n_values != row_count) return "a table's columns differ in length";
        if ((unsigned)chunk->columns[i]->kind >= ECOPROF_KIND_COUNT)
            return "a column is of an unknown kind";
    }
    for (zp_list_kind kind = 0; kind < ZP_LIST_KINDS; kind++)
        if (strcmp(chunk->table, zp_list_shapes[kind].name) == 0)
            return take_entries(profile, kind, chunk, row_count);
    if (strcmp(chunk->table, ZP_FACTS_TABLE) == 0) return take_facts(profile, chunk, row_count);
    if (zp_is_snapshot_table(chunk->table)) return take_snapshot_rows(profile, chunk, row_count);
    return take_rows(profile, chunk, row_count);
}

static const char *take_piece(ecoprof *profile, const uint8_t *bytes, size_t size) {
    Ecoprof__Wire__Profile *piece = ecoprof__wire__profile__unpack(NULL, size, bytes);
    if (!piece) return "a message does not parse";
    const char *fault = NULL;
    if (piece->run) take_run(profile, piece->run);
    if (piece->n_strings > 0) fault = take_strings(profile, piece->strings[0]);
    if (piece->n_chunks > 0) fault = take_chunk(profile, piece->chunks[0]);
    ecoprof__wire__profile__free_unpacked(piece, NULL);
    return fault;
}

static bool take_varint(const uint8_t **next, const uint8_t *end, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; *next < end && shift < 64; shift += 7) {
        uint8_t byte = *(*next)++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

static const char *take_content(ecoprof *profile, const uint8_t *next, const uint8_t *end) {
    while (next < end) {
        const uint8_t *start = next;
        uint64_t tag, length;
        if (!take_varint(&next, end, &tag) || (tag & 7) != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED ||
            !take_varint(&next, end, &length) || length > (size_t)(end - next))
            return "a message does not parse";
        if (length > MAX_PIECE_BYTES) return "a message is larger than the limit";
        next += length;
        const char *fault = take_piece(profile, start, next - start);
        if (fault) return fault;
    }
    zp_snapshot_set_peak_apart(profile);
    return zp_profile_fault(profile);
}

bool ecoprof_read_run(const char *path, ecoprof_run *run) {
    uint8_t start[ZP_ENVELOPE_HEAD_BYTES + MAX_RUN_BYTES];
    gzFile file = gzopen(path, "rbe");
    if (!file) return false;
    int size = gzread(file, start, sizeof start);
    gzclose(file);
    size_t promised_size;
    ecoprof_error ignored;
    if (size <= 0 || !zp_envelope_check_head(start, size, path, &promised_size, &ignored))
        return false;
    const uint8_t *piece = start + ZP_ENVELOPE_HEAD_BYTES, *next = piece, *end = start + size;
    uint64_t tag, length;
    if (!take_varint(&next, end, &tag) || tag != RUN_TAG || !take_varint(&next, end, &length) ||
        length > (size_t)(end - next))
        return false;
    ecoprof *profile = ecoprof_create();
    bool is_read = !take_piece(profile, piece, next + length - piece);
    *run = profile->run;
    run->program = 0;
    ecoprof_free(profile);
    return is_read;
}

ecoprof *ecoprof_decode(const void *bytes, size_t size, const char *name, ecoprof_error *error) {
    const uint8_t *start = bytes;
    if (!zp_envelope_check(start, size, name, error)) return NULL;
    ecoprof *profile = ecoprof_create();
    const char *fault = take_content(profile, start + ZP_ENVELOPE_HEAD_BYTES,
                                     start + size - ZP_ENVELOPE_TAIL_BYTES);
    if (fault) {
        zp_refuse_damaged(error, name, fault);
        ecoprof_free(profile);
        return NULL;
    }
    zp_list_index(profile, ZP_SOURCE_LINES);
    return profile;
}

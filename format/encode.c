/* From the model to the file's bytes. Protobuf messages that follow one another read as one, so
 * each piece is packed as a Profile of its own and no more than a chunk is ever copied. */
#include "envelope.h"
#include "tables/lists.h"

#include "containers/array.h"
#include "ecoprof.pb-c.h"
#include "heap/wire.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_ROWS 16384
#define CHUNK_TEXT_BYTES (1 << 20)

typedef ZP_ARRAY(uint8_t) output;

static void put_piece(output *out, const Ecoprof__Wire__Profile *piece) {
    size_t size = out->count + ecoprof__wire__profile__get_packed_size(piece);
    ZP_RESERVE(out, size);
    ecoprof__wire__profile__pack(piece, out->items + out->count);
    out->count = size;
}

static void put_run(output *out, const ecoprof_run *run) {
    Ecoprof__Wire__Run wire = ECOPROF__WIRE__RUN__INIT;
    wire.program = run->program;
    wire.pid = run->pid;
    wire.clock = (Ecoprof__Wire__Run__Clock)run->clock;
    wire.ending = (Ecoprof__Wire__Run__Ending)run->ending;
    wire.ending_code = run->ending_code;
    wire.complete = run->complete;
    wire.period_ns = run->period_ns;
    wire.start_unix_ns = run->start_unix_ns;
    wire.wall_ns = run->wall_ns;
    wire.cpu_ns = run->cpu_ns;
    Ecoprof__Wire__Profile piece = ECOPROF__WIRE__PROFILE__INIT;
    piece.run = &wire;
    put_piece(out, &piece);
}

static void put_strings(output *out, const ecoprof *profile) {
    Ecoprof__Wire__Strings wire = ECOPROF__WIRE__STRINGS__INIT, *pieces = &wire;
    Ecoprof__Wire__Profile piece = ECOPROF__WIRE__PROFILE__INIT;
    piece.n_strings = 1;
    piece.strings = &pieces;
    wire.texts = zp_allocate(CHUNK_ROWS, sizeof *wire.texts);
    size_t text_bytes = 0;
    for (size_t id = 1; id < profile->strings.count; id++) {
        const char *text = ecoprof_text(profile, id);
        wire.texts[wire.n_texts] = (ProtobufCBinaryData){strlen(text), (uint8_t *)text};
        text_bytes += wire.texts[wire.n_texts++].len;
        bool is_full = wire.n_texts == CHUNK_ROWS || text_bytes >= CHUNK_TEXT_BYTES;
        if (!is_full && id + 1 < profile->strings.count) continue;
        put_piece(out, &piece);
        wire.n_texts = text_bytes = 0;
    }
    free(wire.texts);
}

static size_t rows_in_chunk(size_t first, size_t count) {
    return count - first < CHUNK_ROWS ? count - first : CHUNK_ROWS;
}

static void put_chunk(output *out, const ecoprof_table *table, size_t first, size_t row_count) {
    Ecoprof__Wire__Column columns[ECOPROF_MAX_COLUMNS], *pointers[ECOPROF_MAX_COLUMNS];
    for (size_t i = 0; i < table->column_count; i++) {
        ecoprof__wire__column__init(&columns[i]);
        columns[i].name = (char *)table->columns[i].name;
        columns[i].kind = (Ecoprof__Wire__Column__Kind)table->columns[i].kind;
        columns[i].n_values = row_count;
        columns[i].values = table->columns[i].values + first;
        pointers[i] = &columns[i];
    }
    Ecoprof__Wire__Chunk chunk = ECOPROF__WIRE__CHUNK__INIT, *chunks = &chunk;
    chunk.table = (char *)table->name;
    chunk.n_columns = table->column_count;
    chunk.columns = pointers;
    Ecoprof__Wire__Profile piece = ECOPROF__WIRE__PROFILE__INIT;
    piece.n_chunks = 1;
    piece.chunks = &chunks;
    put_piece(out, &piece);
}

/* A table with no rows still gets a chunk: it says that the thing was recorded. */
static void put_table(output *out, const ecoprof_table *table) {
    for (size_t first = 0; first == 0 || first < table->row_count; first += CHUNK_ROWS)
        put_chunk(out, table, first, rows_in_chunk(first, table->row_count));
}

static void put_list(output *out, const ecoprof *profile, zp_list_kind kind) {
    const zp_list_shape *shape = &zp_list_shapes[kind];
    const zp_any_list *list = zp_list_of(profile, kind);
    size_t width = shape->field_count;
    int64_t *values = zp_allocate(width * CHUNK_ROWS, sizeof *values);
    ecoprof_table table = {.name = shape->name, .column_count = width};
    for (size_t field = 0; field < width; field++)
        table.columns[field] = (ecoprof_column){
            shape->fields[field].name, shape->fields[field].kind, values + field * CHUNK_ROWS};

    for (size_t first = 1; first < list->count; first += CHUNK_ROWS) {
        size_t row_count = rows_in_chunk(first, list->count);
        for (size_t row = 0; row < row_count; row++)
            for (size_t field = 0; field < width; field++)
                values[field * CHUNK_ROWS + row] = list->fields[(first + row) * width + field];
        put_chunk(out, &table, 0, row_count);
    }
    free(values);
}

static void put_facts(output *out, const ecoprof *profile) {
    size_t count = profile->facts.count;
    int64_t *values = zp_allocate(2 * count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = profile->facts.items[i].name;
        values[count + i] = profile->facts.items[i].value;
    }
    ecoprof_table table = {
        ZP_FACTS_TABLE,
        count,
        2,
        {{"name", ECOPROF_STRING, values}, {"value", ECOPROF_NUMBER, values + count}},
    };
    put_table(out, &table);
    free(values);
}

static void put_snapshot_chunk(void *out, const ecoprof_table *chunk) {
    put_table(out, chunk);
}

void *ecoprof_encode(const ecoprof *profile, size_t *size) {
    output out = {.count = ZP_ENVELOPE_HEAD_BYTES};
    put_run(&out, &profile->run);
    put_strings(&out, profile);
    for (zp_list_kind kind = 0; kind < ZP_LIST_KINDS; kind++) put_list(&out, profile, kind);
    put_facts(&out, profile);
    for (size_t i = 0; i < profile->tables.count; i++) put_table(&out, profile->tables.items[i]);
    if (profile->peak_snapshot.graph)
        zp_snapshot_encode(&profile->peak_snapshot, CHUNK_ROWS, put_snapshot_chunk, &out);
    for (size_t i = 0; i < profile->snapshots.count; i++)
        zp_snapshot_encode(&profile->snapshots.items[i], CHUNK_ROWS, put_snapshot_chunk, &out);

    *size = out.count + ZP_ENVELOPE_TAIL_BYTES;
    ZP_RESERVE(&out, *size);
    zp_envelope_seal(out.items, *size);
    return out.items;
}

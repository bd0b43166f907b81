/* Each part of a graph has a pair of functions between its entries and rows. Addresses and the
 * targets of edges are stored as differences from the row before, which are mostly small. */
#include "heap/wire.h"

#include "heap/graph.h"

#include <stdlib.h>
#include <string.h>

#define HEAD_TABLE "snapshot"
#define MOST_COLUMNS 8
#define ORIGIN_LIMIT (1 << 29)

typedef int64_t row_values[MOST_COLUMNS];

typedef struct {
    const char *name;
    struct {
        const char *name;
        ecoprof_kind kind;
        bool is_wide; /* it may hold more than 32 bits */
    } columns[MOST_COLUMNS];
    /* Returns false past the last row. */
    bool (*get)(const ecoprof_snapshot *snapshot, size_t index, int64_t *row);
    /* Returns false for a row that cannot be. */
    bool (*add)(ecoprof_snapshot *snapshot, const int64_t *row);
} part;

#define SET_ROW(row, ...) (memcpy(row, (row_values){__VA_ARGS__}, sizeof(row_values)) != NULL)

static bool get_head(const ecoprof_snapshot *snapshot, size_t index, int64_t *row) {
    return index == 0 && SET_ROW(row, snapshot->uid, snapshot->title, snapshot->is_at_exit,
                                 (int64_t)snapshot->time_ns, (int64_t)snapshot->pause_ns);
}

static bool add_head(ecoprof_snapshot *snapshot, const int64_t *row) {
    *snapshot = (ecoprof_snapshot){row[0], row[1], row[2], row[3], row[4], snapshot->graph};
    return row[3] >= 0 && row[4] >= 0;
}

static bool get_node(const ecoprof_snapshot *snapshot, size_t index, int64_t *row) {
    const zp_graph *graph = snapshot->graph;
    if (index >= graph->nodes.count) return false;
    const zp_heap_node *node = &graph->nodes.items[index];
    return SET_ROW(row, (int64_t)(node->address - (index ? node[-1].address : 0)),
                   (int64_t)node->size_bytes, node->origin, node->state,
                   node->edges_end - zp_edges_start(graph, index));
}

static bool add_node(ecoprof_snapshot *snapshot, const int64_t *row) {
    zp_graph *graph = snapshot->graph;
    size_t count = graph->nodes.count;
    uint64_t address = (uint64_t)row[0] + (count ? graph->nodes.items[count - 1].address : 0);
    int64_t edges_end = zp_edges_start(graph, count) + row[4];
    ZP_PUSH(&graph->nodes, (zp_heap_node){address, row[1], row[2], row[3], edges_end});
    return row[2] < ORIGIN_LIMIT && row[3] < ECOPROF_STATE_COUNT && edges_end <= UINT32_MAX;
}

static bool get_edge(const ecoprof_snapshot *snapshot, size_t index, int64_t *row) {
    if (index >= snapshot->graph->edges.count) return false;
    const zp_heap_edge *edge = &snapshot->graph->edges.items[index];
    return SET_ROW(row, (int64_t)edge->to - (index ? edge[-1].to : 0), edge->label);
}

static bool add_edge(ecoprof_snapshot *snapshot, const int64_t *row) {
    zp_graph *graph = snapshot->graph;
    size_t count = graph->edges.count;
    uint64_t to = (uint64_t)row[0] + (count ? graph->edges.items[count - 1].to : 0);
    ZP_PUSH(&graph->edges, (zp_heap_edge){to, row[1]});
    return to <= UINT32_MAX;
}

static bool get_origin(const ecoprof_snapshot *snapshot, size_t index, int64_t *row) {
    if (index >= snapshot->graph->origins.count) return false;
    const zp_heap_origin *origin = &snapshot->graph->origins.items[index];
    return SET_ROW(row, origin->kind, origin->name, origin->type, origin->stack, origin->thread,
                   origin->element_bytes, origin->header_bytes, origin->flags);
}

static bool add_origin(ecoprof_snapshot *snapshot, const int64_t *row) {
    ZP_PUSH(&snapshot->graph->origins,
            (zp_heap_origin){row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7]});
    return true;
}

static bool get_label(const ecoprof_snapshot *snapshot, size_t index, int64_t *row) {
    if (index >= snapshot->graph->labels.count) return false;
    const zp_heap_label *label = &snapshot->graph->labels.items[index];
    return SET_ROW(row, label->field, label->container, label->offset_bytes);
}

static bool add_label(ecoprof_snapshot *snapshot, const int64_t *row) {
    ZP_PUSH(&snapshot->graph->labels, (zp_heap_label){row[0], row[1], row[2]});
    return true;
}

static bool get_fill(const ecoprof_snapshot *snapshot, size_t index, int64_t *row) {
    if (index >= snapshot->graph->fills.count) return false;
    const zp_heap_fill *fill = &snapshot->graph->fills.items[index];
    return SET_ROW(row, (int64_t)fill->used_bytes, fill->node);
}

static bool add_fill(ecoprof_snapshot *snapshot, const int64_t *row) {
    ZP_PUSH(&snapshot->graph->fills, (zp_heap_fill){row[0], row[1]});
    return true;
}

/* clang-format off */
#define NUMBER(name) {name, ECOPROF_NUMBER, false}
#define WIDE(name) {name, ECOPROF_NUMBER, true}
#define ID(name, kind) {name, ECOPROF_##kind, false}
static const part parts[] = {
    {HEAD_TABLE,
     {NUMBER("uid"), ID("title", STRING), NUMBER("is_at_exit"), WIDE("time_ns"), WIDE("pause_ns")},
     get_head, add_head},
    {HEAD_TABLE ".nodes",
     {WIDE("address_step"), WIDE("size_bytes"), NUMBER("origin"), NUMBER("state"),
      NUMBER("edge_count")},
     get_node, add_node},
    {HEAD_TABLE ".edges", {WIDE("to_step"), NUMBER("label")}, get_edge, add_edge},
    {HEAD_TABLE ".origins",
     {NUMBER("kind"), ID("name", STRING), ID("type", STRING), ID("stack", STACK),
      ID("thread", THREAD), NUMBER("element_bytes"), NUMBER("header_bytes"), NUMBER("flags")},
     get_origin, add_origin},
    {HEAD_TABLE ".labels", {ID("field", STRING), ID("container", STRING), NUMBER("offset_bytes")},
     get_label, add_label},
    {HEAD_TABLE ".fills", {WIDE("used_bytes"), NUMBER("node")}, get_fill, add_fill},
};
/* clang-format on */

static size_t column_count_of(const part *shape) {
    size_t count = 0;
    while (count < MOST_COLUMNS && shape->columns[count].name) count++;
    return count;
}

void zp_snapshot_encode(const ecoprof_snapshot *snapshot, size_t chunk_rows, zp_chunk_sink *sink,
                        void *context) {
    int64_t *values = zp_allocate(MOST_COLUMNS * chunk_rows, sizeof *values);
    for (const part *shape = parts; shape < parts + ZP_COUNT_OF(parts); shape++) {
        ecoprof_table chunk = {.name = shape->name, .column_count = column_count_of(shape)};
        for (size_t i = 0; i < chunk.column_count; i++)
            chunk.columns[i] = (ecoprof_column){shape->columns[i].name, shape->columns[i].kind,
                                                values + i * chunk_rows};
        row_values row;
        for (size_t index = 0; shape->get(snapshot, index, row); index++) {
            for (size_t i = 0; i < chunk.column_count; i++)
                chunk.columns[i].values[chunk.row_count] = row[i];
            if (++chunk.row_count < chunk_rows) continue;
            sink(context, &chunk);
            chunk.row_count = 0;
        }
        if (chunk.row_count) sink(context, &chunk);
    }
    free(values);
}

bool zp_is_snapshot_table(const char *name) {
    return strcmp(name, HEAD_TABLE) == 0 || strncmp(name, HEAD_TABLE ".", sizeof HEAD_TABLE) == 0;
}

static const char *take_rows(ecoprof_snapshot *snapshot, const part *shape,
                             const ecoprof_table *chunk) {
    size_t column_count = column_count_of(shape);
    const int64_t *columns[MOST_COLUMNS];
    for (size_t i = 0; i < column_count; i++) {
        columns[i] = ecoprof_find_column(chunk, shape->columns[i].name, shape->columns[i].kind);
        if (!columns[i]) return "a snapshot lacks a column";
    }
    for (size_t index = 0; index < chunk->row_count; index++) {
        row_values row;
        for (size_t i = 0; i < column_count; i++) {
            row[i] = columns[i][index];
            if (!shape->columns[i].is_wide && (uint64_t)row[i] > UINT32_MAX)
                return "a number is out of range";
        }
        if (!shape->add(snapshot, row)) return "a number is out of range";
    }
    return NULL;
}

const char *zp_snapshot_decode(ecoprof *profile, const ecoprof_table *chunk) {
    if (strcmp(chunk->name, HEAD_TABLE) == 0) zp_snapshot_add(profile);
    if (profile->snapshots.count == 0) return "part of a snapshot comes before its start";
    for (const part *shape = parts; shape < parts + ZP_COUNT_OF(parts); shape++)
        if (strcmp(chunk->name, shape->name) == 0)
            return take_rows(&profile->snapshots.items[profile->snapshots.count - 1], shape, chunk);
    return NULL;
}

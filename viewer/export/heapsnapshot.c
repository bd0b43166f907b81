/* The readers scan for keys rather than parse JSON, so the keys' order and spelling are fixed. They
 * want a root first, and under it "(GC roots)", which our root becomes. Our node N is their N + 2.
 *
 *   strings:  "" | "(GC roots)" | one for each origin | one for each label
 *
 * All numbers have 32 bits. An id comes from the block's address, so that DevTools can tell which
 * blocks two snapshots share. */
#include "export/heapsnapshot.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/heap/view.h"
#include "containers/map.h"
#include "terminal/text.h"

#define NODE_FIELDS 7
#define ID_LIMIT (UINT32_C(1) << 30)

enum { OBJECT_NODE = 3, SYNTHETIC_NODE = 9 };
enum { ELEMENT_EDGE = 1, PROPERTY_EDGE = 2, WEAK_EDGE = 6 };
enum { ROOTS_STRING = 1, FIRST_ORIGIN_STRING };
enum { TOP_ID = 1, ROOTS_ID = 3, RESERVED_SLOTS = 2 };

static const char meta[] =
    "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"trace_node_id\","
    "\"detachedness\"],\n"
    "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\",\"regexp\","
    "\"number\",\"native\",\"synthetic\",\"concatenated string\",\"sliced string\",\"symbol\","
    "\"bigint\",\"object shape\"],\"string\",\"number\",\"number\",\"number\",\"number\","
    "\"number\"],\n"
    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],\n"
    "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\",\"shortcut\","
    "\"weak\"],\"string_or_number\",\"node\"],\n"
    "\"trace_function_info_fields\":[\"function_id\",\"name\",\"script_name\",\"script_id\","
    "\"line\",\"column\"],\n"
    "\"trace_node_fields\":[\"id\",\"function_info_index\",\"count\",\"size\",\"children\"],\n"
    "\"sample_fields\":[\"timestamp_us\",\"last_assigned_id\"],\n"
    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}";

/* Addresses that are 8 GiB apart collide. The later one probes in strides, since its neighbours
 * are likely taken too. */
static uint32_t take_id(uint64_t *taken, uint64_t address) {
    uint32_t slot = address / 8 % ID_LIMIT, stride = (uint32_t)zp_hash_bytes(&address, 8) | 1;
    while (slot < RESERVED_SLOTS || taken[slot / 64] >> slot % 64 & 1)
        slot = (slot + stride) % ID_LIMIT;
    taken[slot / 64] |= UINT64_C(1) << slot % 64;
    return 2 * slot + 1;
}

static uint32_t edge_count_of(const zp_graph *graph, ecoprof_node_id id) {
    return graph->nodes.items[id].edges_end - zp_edges_start(graph, id);
}

static void write_nodes(const zp_heap_view *view, FILE *out) {
    const zp_graph *graph = view->graph;
    ecoprof_node_id root = graph->nodes.count - 1;
    fprintf(out, "%d,0,%d,0,1,0,0\n,%d,%d,%d,0,%u,0,0\n", SYNTHETIC_NODE, TOP_ID, SYNTHETIC_NODE,
            ROOTS_STRING, ROOTS_ID, edge_count_of(graph, root));
    uint64_t *taken = zp_allocate(ID_LIMIT / 64, sizeof *taken);
    for (ecoprof_node_id id = 0; id < root; id++) {
        const zp_heap_node *node = &graph->nodes.items[id];
        fprintf(out, ",%d,%u,%u,%u,%u,0,0\n", id < view->block_count ? OBJECT_NODE : SYNTHETIC_NODE,
                FIRST_ORIGIN_STRING + zp_group_of(view, id), take_id(taken, node->address),
                node->size_bytes < UINT32_MAX ? (uint32_t)node->size_bytes : UINT32_MAX,
                edge_count_of(graph, id));
    }
    free(taken);
}

static void write_edges_of(const zp_heap_view *view, ecoprof_node_id id, FILE *out) {
    const zp_graph *graph = view->graph;
    size_t index = 0;
    ZP_FOR_EDGES(edge, graph, id) {
        const char *field = ecoprof_text(view->profile, graph->labels.items[edge->label].field);
        int kind = zp_edge_is_weak(graph, id, edge->to)    ? WEAK_EDGE
                   : !field[0] || strcmp(field, "[]") == 0 ? ELEMENT_EDGE
                                                           : PROPERTY_EDGE;
        size_t name = FIRST_ORIGIN_STRING + graph->origins.count + edge->label;
        size_t place = edge->to + 1 == graph->nodes.count ? 1 : (size_t)edge->to + 2;
        fprintf(out, ",%d,%zu,%zu\n", kind, kind == ELEMENT_EDGE ? index++ : name,
                place * NODE_FIELDS);
    }
}

/* In ASCII, since memlab decodes the file in chunks that may part a character. */
static void write_string(const char *text, FILE *out) {
    char *valid = zp_text_printable(text);
    fputs(",\n\"", out);
    for (const unsigned char *at = (unsigned char *)valid; *at;) {
        uint32_t code = *at++;
        int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : code >= 0xc0;
        if (more) code &= 0x3f >> more;
        for (; more > 0; more--) code = code << 6 | (*at++ & 0x3f);
        if (code > 0xffff)
            fprintf(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
        else if (code > '~' || code == '"' || code == '\\')
            fprintf(out, "\\u%04x", code);
        else
            fputc((int)code, out);
    }
    fputc('"', out);
    free(valid);
}

static void write_strings(const zp_heap_view *view, FILE *out) {
    fputs("\"\"", out);
    write_string("(GC roots)", out);
    for (size_t i = 0; i < view->graph->origins.count; i++) {
        char *name = view->groups[i] == i ? zp_origin_name(view, i, true) : zp_format("%s", "");
        /* DevTools would take these for JavaScript's own. */
        bool is_reserved = strcmp(name, "Object") == 0 || strcmp(name, "Array") == 0;
        char *scoped = zp_format("%s%s", is_reserved ? "::" : "", name);
        write_string(scoped, out);
        free(scoped);
        free(name);
    }
    for (size_t i = 0; i < view->graph->labels.count; i++)
        write_string(ecoprof_text(view->profile, view->graph->labels.items[i].field), out);
}

static void write_graph(const zp_heap_view *view, FILE *out) {
    const zp_graph *graph = view->graph;
    ecoprof_node_id root = graph->nodes.count - 1;
    fprintf(out,
            "{\"snapshot\":{\"meta\":%s,\"node_count\":%zu,\"edge_count\":%zu,"
            "\"trace_function_count\":0},\n\"nodes\":[",
            meta, graph->nodes.count + 1, graph->edges.count + 1);
    write_nodes(view, out);
    fprintf(out, "],\n\"edges\":[%d,1,%d\n", ELEMENT_EDGE, NODE_FIELDS);
    write_edges_of(view, root, out);
    for (ecoprof_node_id id = 0; id < root; id++) write_edges_of(view, id, out);
    fputs(
        "],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[],\n"
        "\"strings\":[",
        out);
    write_strings(view, out);
    fputs("]}\n", out);
}

void zp_heapsnapshot_write(const zp_selection *selection, const char *snapshot, FILE *out) {
    size_t index;
    ecoprof_error none;
    if (!zp_snapshot_choose(selection->profile, snapshot, &index, &none)) return;
    zp_heap_view view = zp_heap_view_open(selection, index);
    write_graph(&view, out);
    zp_heap_view_close(&view);
}

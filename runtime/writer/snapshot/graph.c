/* Pointers come in the order of their sources, so each becomes the graph's next edge. A root gets a
 * node for each of its variables that holds a pointer. */
#include "writer/snapshot/graph.h"

#include <stdlib.h>

#include "writer/snapshot/sources.h"

#define BATCH 4096
#define WORD_BYTES sizeof(uint64_t)
#define CHUNK_ALIGNMENT 16
#define NO_SOURCE UINT32_MAX

typedef struct {
    zp_sources sources;
    zp_graph *graph;
    const zp_snapshot_file *file;
    size_t closed_count; /* the nodes below this have all their edges */
    uint32_t source, inside_bytes;
    bool root_has_node;
    zp_snapshot_pointer previous; /* in this source, if it led to the start of a block */
} reading;

static bool read_blocks(reading *self) {
    const zp_snapshot_header *header = &self->file->header;
    zp_snapshot_block blocks[BATCH];
    uint64_t address = 0, total_bytes = 0;
    for (uint64_t left = header->block_count; left > 0;) {
        size_t count =
            fread(blocks, sizeof *blocks, left < BATCH ? left : BATCH, self->file->stream);
        if (count == 0) return false;
        for (size_t i = 0; i < count; i++) {
            total_bytes += blocks[i].size_bytes;
            if (!blocks[i].address || blocks[i].address < address ||
                total_bytes >= ZP_ADDRESS_LIMIT)
                return false;
            address = blocks[i].address;
            uint32_t origin = zp_origin_of_cell(&self->sources, blocks[i].cell);
            ZP_PUSH(&self->graph->nodes,
                    (zp_heap_node){address, blocks[i].size_bytes, origin, 0, 0});
        }
        left -= count;
    }
    return true;
}

static void close_nodes_below(reading *self, size_t count) {
    for (; self->closed_count < count; self->closed_count++)
        self->graph->nodes.items[self->closed_count].edges_end = self->graph->edges.count;
}

static void add_root_node(reading *self, uint64_t address, uint32_t origin) {
    close_nodes_below(self, self->graph->nodes.count);
    ZP_PUSH(&self->graph->nodes, (zp_heap_node){.address = address, .origin = origin});
}

/* A vector's first two words lead to the start of its storage and to the end of its elements. */
static void note_fill(reading *self, zp_snapshot_pointer pointer) {
    if (pointer.block == self->previous.block && pointer.word == self->previous.word + 1 &&
        zp_origin_of(self->graph, pointer.block)->flags & ZP_ORIGIN_VECTOR &&
        self->inside_bytes <= self->graph->nodes.items[pointer.block].size_bytes)
        ZP_PUSH(&self->graph->fills, (zp_heap_fill){self->inside_bytes, pointer.block});
    self->previous = self->inside_bytes ? (zp_snapshot_pointer){NO_SOURCE, 0} : pointer;
}

static void add_edge(reading *self, ecoprof_node_id from, uint64_t offset_bytes, uint32_t to) {
    zp_graph *graph = self->graph;
    uint32_t origin = graph->nodes.items[from].origin;
    uint32_t label;
    if (!zp_has_tail(graph, from) ||
        !zp_label_in_tail(&self->sources, origin, offset_bytes, &label))
        label = zp_label_at(&self->sources, origin, offset_bytes);
    if (graph->labels.items[label].container &&
        zp_is_vector_end(&self->sources, origin, offset_bytes))
        return;
    ZP_PUSH(&graph->edges, (zp_heap_edge){to, label});
}

/* glibc's next chunk may begin with a block's last word, and its free lists point there. */
static bool is_chunk_pointer(const reading *self, uint32_t to) {
    const zp_heap_node *block = &self->graph->nodes.items[to];
    return self->inside_bytes && (block->address + self->inside_bytes) % CHUNK_ALIGNMENT == 0 &&
           self->inside_bytes + WORD_BYTES >= block->size_bytes;
}

static void add_root_pointer(reading *self, const zp_snapshot_root *root, uint64_t offset_bytes,
                             uint32_t to) {
    zp_graph *graph = self->graph;
    zp_root_part part = zp_root_part_at(&self->sources, root, offset_bytes);
    /* The scan gives a pointer to a block's end only for an empty array, which a thread may hold.
     */
    bool is_threads_array = self->inside_bytes == graph->nodes.items[to].size_bytes &&
                            (root->kind == ZP_ROOT_STACK || root->kind == ZP_ROOT_REGISTERS);
    if (!is_threads_array && is_chunk_pointer(self, to) &&
        zp_root_sees_allocator(&self->sources, root, &part))
        return;
    if (!self->root_has_node || graph->nodes.items[graph->nodes.count - 1].address != part.address)
        add_root_node(self, part.address, zp_origin_of_root(&self->sources, root, &part));
    self->root_has_node = true;
    add_edge(self, graph->nodes.count - 1, root->address + offset_bytes - part.address, to);
}

static bool begin_source(reading *self, uint32_t source) {
    const zp_snapshot_header *header = &self->file->header;
    if ((self->source != NO_SOURCE && source <= self->source) ||
        source >= header->block_count + header->root_count)
        return false;
    self->source = source;
    self->root_has_node &= source >= header->block_count &&
                           self->file->roots[source - header->block_count].kind == ZP_ROOT_MAPPING;
    self->previous.block = NO_SOURCE;
    if (source >= header->block_count)
        return self->file->roots[source - header->block_count].kind < ZP_ROOT_KIND_COUNT;
    close_nodes_below(self, source);
    return true;
}

static bool take_pointer(reading *self, zp_snapshot_pointer pointer) {
    uint64_t block_count = self->file->header.block_count;
    if (pointer.block == ZP_POINTER_SOURCE) return begin_source(self, pointer.word);
    if (pointer.block == ZP_POINTER_INSIDE) {
        self->inside_bytes = pointer.word;
        return true;
    }
    if (self->source == NO_SOURCE || pointer.block >= block_count) return false;
    note_fill(self, pointer);
    if (self->source < block_count)
        add_edge(self, self->source, pointer.word * WORD_BYTES, pointer.block);
    else
        add_root_pointer(self, &self->file->roots[self->source - block_count],
                         pointer.word * WORD_BYTES, pointer.block);
    self->inside_bytes = 0;
    return true;
}

static bool read_pointers(reading *self) {
    zp_snapshot_pointer pointers[BATCH];
    for (uint64_t left = self->file->header.pointer_count; left > 0;) {
        size_t count =
            fread(pointers, sizeof *pointers, left < BATCH ? left : BATCH, self->file->stream);
        if (count == 0) return false;
        for (size_t i = 0; i < count; i++)
            if (!take_pointer(self, pointers[i])) return false;
        left -= count;
    }
    return true;
}

/* The loader keeps its blocks where no root leads, such as in the stacks of ended threads. */
static void add_loader(reading *self) {
    static const zp_snapshot_root nowhere = {.kind = ZP_ROOT_LIBRARY_TLS, .thread = ZP_NO_THREAD};
    const zp_root_part part = {.variable.name = "[dynamic loader]"};
    uint32_t origin = zp_origin_of_root(&self->sources, &nowhere, &part);
    self->graph->origins.items[origin].kind = ECOPROF_NODE_GLOBAL;
    size_t node_count = self->graph->nodes.count;
    for (size_t id = 0; id < self->file->header.block_count; id++) {
        if (!(zp_origin_of(self->graph, id)->flags & ZP_ORIGIN_LOADER)) continue;
        if (self->graph->nodes.count == node_count) add_root_node(self, 0, origin);
        add_edge(self, node_count, 0, id);
    }
}

/* Where several pairs of words look like one vector, the fullest comes first. */
static int compare_fills(const void *left, const void *right) {
    const zp_heap_fill *a = left, *b = right;
    if (a->node != b->node) return a->node < b->node ? -1 : 1;
    return (a->used_bytes < b->used_bytes) - (a->used_bytes > b->used_bytes);
}

bool zp_graph_read(zp_conversion *conversion, zp_snapshot_file *file, zp_graph *graph) {
    reading self = {{conversion, .graph = graph}, graph, file, .source = NO_SOURCE};
    bool is_sound = read_blocks(&self) && read_pointers(&self);
    if (is_sound) {
        add_loader(&self);
        close_nodes_below(&self, graph->nodes.count);
        if (graph->fills.count)
            qsort(graph->fills.items, graph->fills.count, sizeof(zp_heap_fill), compare_fills);
        zp_graph_close(conversion->profile, graph);
    }
    zp_sources_free(&self.sources);
    return is_sound;
}

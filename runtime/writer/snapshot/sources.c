#include "writer/snapshot/sources.h"

#include <inttypes.h>
#include <stdio.h>

#include "writer/base/files.h"
#include "writer/types/library_types.h"

/* A word further into an untyped block is taken for an element of an array. */
#define NUMBERED_BYTES (ZP_NEAR_WORDS * sizeof(uint64_t))

/* In a block's tail, words further than this share one label. */
#define NUMBERED_TAIL_BYTES 4096
/* Pointers with no symbol are taken for one variable while they are at most this far apart. */
#define RUN_GAP_BYTES 64

void zp_sources_free(zp_sources *self) {
    free(self->facts.items);
    free(self->cell_origins);
    zp_map_free(&self->path_origins);
    zp_map_free(&self->labels_by_field);
    zp_map_free(&self->labels_by_content);
}

static uint32_t add_origin(zp_sources *self, zp_heap_origin origin, zp_source_facts facts) {
    ZP_PUSH(&self->graph->origins, origin);
    ZP_PUSH(&self->facts, facts);
    return self->facts.count - 1;
}

static ecoprof_string add_type(const zp_sources *self, const char *name) {
    zp_conversion *conversion = self->conversion;
    return ecoprof_add_string(conversion->profile,
                              zp_type_shown_name(&conversion->recording->pool, name));
}

static const char *module_name(const zp_conversion *conversion, uint32_t id) {
    uint32_t number = zp_map_get(&conversion->module_indexes, id);
    return number ? zp_base_name(conversion->modules.items[number - 1].record->path) : "";
}

static uint32_t flags_of_module(const zp_conversion *conversion, uint32_t id) {
    uint32_t number = zp_map_get(&conversion->module_indexes, id);
    if (!number) return 0;
    const zp_module *module = &conversion->modules.items[number - 1];
    const char *name = module_name(conversion, id);
    if (zp_starts_with(name, "ld-linux")) return ZP_ORIGIN_RUNTIME | ZP_ORIGIN_LOADER;
    return module->is_c_runtime || module->is_cxx_runtime || zp_starts_with(name, "libgcc_s.")
               ? ZP_ORIGIN_RUNTIME
               : 0;
}

/* In a static link, only names tell the runtime. */
static uint32_t flags_of_name(const char *name) {
    if (zp_starts_with(name, "_dl_") || strcmp(name, "allocate_dtv") == 0)
        return ZP_ORIGIN_RUNTIME | ZP_ORIGIN_LOADER;
    return name[0] == '_' || strcmp(name, "main_arena") == 0 ? ZP_ORIGIN_RUNTIME : 0;
}

/* Names the blocks after the user's innermost function, or else the innermost of any. */
static void read_stack(const ecoprof *profile, zp_heap_origin *origin) {
    bool is_storage_known = false;
    for (ecoprof_id stack = origin->stack; stack; stack = profile->stacks.items[stack].parent) {
        const ecoprof_frame *frame = &profile->frames.items[profile->stacks.items[stack].frame];
        const ecoprof_function *function = &profile->functions.items[frame->function];
        const char *name = ecoprof_text(profile, function->name);
        if (function->flags & ECOPROF_FUNCTION_ALLOCATOR) continue;
        bool is_user = function->flags & ECOPROF_FUNCTION_USER;
        if (!origin->name && !is_user) origin->flags |= flags_of_name(name);
        if (!origin->name || is_user) origin->name = function->name;
        if (is_user) return;
        if (is_storage_known || zp_starts_with(name, "std::__1::__")) continue;
        is_storage_known = true;
        if (zp_starts_with(name, "std::_Vector_base<") || zp_starts_with(name, "std::vector<") ||
            zp_starts_with(name, "std::__1::vector<"))
            origin->flags |= ZP_ORIGIN_VECTOR;
    }
}

static uint32_t narrowed(uint64_t size_bytes) {
    return size_bytes <= UINT32_MAX ? (uint32_t)size_bytes : 0;
}

static uint32_t add_block_origin(zp_sources *self, const zp_cell *cell) {
    zp_conversion *conversion = self->conversion;
    zp_block_type type = zp_type_of_path(conversion, cell->path);
    zp_heap_origin origin = {.kind = ECOPROF_NODE_BLOCK,
                             .thread = zp_thread_of(cell),
                             .element_bytes = narrowed(type.element_bytes),
                             .header_bytes = narrowed(type.header_bytes)};
    origin.type = ecoprof_add_string(conversion->profile, type.name);
    origin.stack = zp_stack_of_path(conversion, cell->path);
    if (cell->path < conversion->recording->path_count)
        origin.flags = flags_of_module(conversion, conversion->recording->paths[cell->path].module);
    read_stack(conversion->profile, &origin);
    return add_origin(self, origin, (zp_source_facts){.path = cell->path});
}

uint32_t zp_origin_of_cell(zp_sources *self, uint32_t id) {
    static const zp_cell unknown = {.path = ZP_PATH_TRUNCATED};
    const zp_recording *recording = self->conversion->recording;
    if (!self->cell_origins)
        self->cell_origins = zp_allocate(recording->cell_count + 1, sizeof *self->cell_origins);
    if (id > recording->cell_count) id = recording->cell_count;
    if (self->cell_origins[id]) return self->cell_origins[id] - 1;

    bool is_known = id < recording->cell_count && recording->cells[id].kind == ZP_CELL_HEAP;
    const zp_cell *cell = is_known ? &recording->cells[id] : &unknown;
    uint32_t *origin = zp_map_at(&self->path_origins, zp_key_pair(cell->path, cell->thread));
    if (!*origin) *origin = 1 + add_block_origin(self, cell);
    return (self->cell_origins[id] = *origin) - 1;
}

static uint32_t executable_module(const zp_conversion *conversion) {
    for (size_t i = 0; i < conversion->modules.count; i++)
        if (conversion->modules.items[i].record->flags & ZP_MODULE_EXECUTABLE)
            return conversion->modules.items[i].record->id;
    return ZP_MODULE_NONE;
}

zp_root_part zp_root_part_at(zp_sources *self, const zp_snapshot_root *root,
                             uint64_t offset_bytes) {
    bool is_thread_local = root->kind == ZP_ROOT_EXECUTABLE_TLS;
    uint32_t module = is_thread_local ? executable_module(self->conversion) : root->module;
    zp_variable variable;
    if (module != ZP_MODULE_NONE &&
        zp_variable_at(self->conversion, module, root->linked_address + offset_bytes,
                       is_thread_local, &variable))
        return (zp_root_part){root->address + offset_bytes - variable.offset_bytes, variable};
    if (root->kind == ZP_ROOT_MAPPING) {
        if (!self->mappings_start) self->mappings_start = root->address;
        return (zp_root_part){.address = self->mappings_start};
    }
    if (root->kind != ZP_ROOT_GLOBALS) return (zp_root_part){.address = root->address};
    uint64_t address = root->address + offset_bytes;
    if (address - self->run_end > RUN_GAP_BYTES) self->run_start = address;
    self->run_end = address;
    return (zp_root_part){.address = self->run_start};
}

static char *name_of_root(const zp_conversion *conversion, const zp_snapshot_root *root,
                          uint64_t address) {
    if (root->kind == ZP_ROOT_MAPPING) return zp_format("[mapped memory]");
    if (root->kind == ZP_ROOT_UNTRACKED_HEAP) return zp_format("[untracked memory]");
    if (root->kind == ZP_ROOT_RESIZED) return zp_format("[a block in realloc]");
    if (root->kind == ZP_ROOT_KERNEL) return zp_format("[kernel objects]");
    if (root->kind == ZP_ROOT_GLOBALS) {
        const char *module = module_name(conversion, root->module);
        return zp_format("[data of %s at 0x%" PRIx64 "]", module[0] ? module : "a library",
                         root->linked_address + address - root->address);
    }
    const char *part = root->kind == ZP_ROOT_STACK       ? "stack"
                       : root->kind == ZP_ROOT_REGISTERS ? "registers"
                                                         : "thread-local storage";
    if (root->thread == 0) return zp_format("[%s of the main thread]", part);
    if (root->thread >= ZP_THREADS_LISTED) return zp_format("[%s of tid %u]", part, root->tid);
    return zp_format("[%s of thread %u]", part, root->thread);
}

static uint32_t flags_of_root(const zp_sources *self, const zp_snapshot_root *root,
                              const zp_root_part *part) {
    uint32_t flags = flags_of_module(self->conversion, root->module);
    if (part->variable.name && !part->variable.layout) flags |= flags_of_name(part->variable.name);
    return root->kind == ZP_ROOT_LIBRARY_TLS ? ZP_ORIGIN_RUNTIME : flags & ZP_ORIGIN_RUNTIME;
}

uint32_t zp_origin_of_root(zp_sources *self, const zp_snapshot_root *root,
                           const zp_root_part *part) {
    static const ecoprof_node_kind kinds[ZP_ROOT_KIND_COUNT] = {
        [ZP_ROOT_GLOBALS] = ECOPROF_NODE_GLOBAL,
        [ZP_ROOT_EXECUTABLE_TLS] = ECOPROF_NODE_THREAD_LOCAL,
        [ZP_ROOT_LIBRARY_TLS] = ECOPROF_NODE_THREAD_LOCAL,
        [ZP_ROOT_STACK] = ECOPROF_NODE_STACK,
        [ZP_ROOT_REGISTERS] = ECOPROF_NODE_REGISTERS,
        [ZP_ROOT_MAPPING] = ECOPROF_NODE_MAPPING,
        [ZP_ROOT_UNTRACKED_HEAP] = ECOPROF_NODE_MAPPING,
        [ZP_ROOT_KERNEL] = ECOPROF_NODE_MAPPING,
        [ZP_ROOT_RESIZED] = ECOPROF_NODE_MAPPING,
    };
    ecoprof *profile = self->conversion->profile;
    const zp_variable *variable = &part->variable;
    zp_heap_origin origin = {.kind = kinds[root->kind], .flags = flags_of_root(self, root, part)};
    if (root->thread < profile->threads.count - 1) origin.thread = root->thread + 1;
    char *name = variable->name ? NULL : name_of_root(self->conversion, root, part->address);
    origin.name = ecoprof_add_string(profile, name ? name : variable->name);
    free(name);
    if (variable->layout) origin.type = add_type(self, zp_layout_name(variable->layout));
    return add_origin(self, origin,
                      (zp_source_facts){.is_layout_known = true, .layout = variable->layout});
}

bool zp_root_sees_allocator(zp_sources *self, const zp_snapshot_root *root,
                            const zp_root_part *part) {
    return root->kind == ZP_ROOT_STACK || root->kind == ZP_ROOT_REGISTERS ||
           flags_of_root(self, root, part);
}

/* Layouts cost a walk of the debug information, so only blocks with pointers ask for theirs. */
static const zp_layout *layout_of(zp_sources *self, uint32_t origin) {
    zp_source_facts *facts = &self->facts.items[origin];
    if (!facts->is_layout_known) facts->layout = zp_layout_of_path(self->conversion, facts->path);
    facts->is_layout_known = true;
    return facts->layout;
}

/* Makes `*offset_bytes` relative to the container that it returns. */
static const zp_container *container_at(const zp_layout *layout, uint64_t *offset_bytes) {
    size_t count = 0;
    const zp_container *containers = zp_layout_containers(layout, &count);
    uint64_t size_bytes = zp_layout_size_bytes(layout);
    uint64_t inside_bytes = size_bytes ? *offset_bytes % size_bytes : *offset_bytes;
    for (size_t i = 0; i < count; i++) {
        *offset_bytes = inside_bytes - containers[i].offset_bytes;
        if (*offset_bytes < containers[i].size_bytes) return &containers[i];
    }
    return NULL;
}

static uint32_t add_label(zp_sources *self, const char *field, const zp_container *container,
                          uint64_t offset_bytes) {
    ecoprof *profile = self->conversion->profile;
    zp_heap_label label = {.offset_bytes =
                               offset_bytes < NUMBERED_BYTES ? offset_bytes : NUMBERED_BYTES};
    label.field = ecoprof_add_string(profile, field);
    label.container = container ? add_type(self, container->type) : 0;
    uint32_t *known = zp_map_at(&self->labels_by_content, zp_hash_bytes(&label, sizeof label));
    if (*known && memcmp(&self->graph->labels.items[*known - 1], &label, sizeof label) == 0)
        return *known - 1;
    ZP_PUSH(&self->graph->labels, label);
    *known = self->graph->labels.count;
    return *known - 1;
}

static uint32_t find_label(zp_sources *self, uint32_t origin, uint64_t offset_bytes) {
    const zp_layout *layout = layout_of(self, origin);
    const zp_heap_origin *source = &self->graph->origins.items[origin];
    bool is_near = offset_bytes < NUMBERED_BYTES;
    if (offset_bytes < source->header_bytes) layout = NULL;
    if (!layout && is_near) {
        char number[24] = "";
        bool has_start = source->kind == ECOPROF_NODE_GLOBAL ||
                         ecoprof_text(self->conversion->profile, source->name)[0] != '[';
        if (source->kind == ECOPROF_NODE_BLOCK || (has_start && offset_bytes > 0))
            (void)snprintf(number, sizeof number, "+%" PRIu64, offset_bytes);
        return add_label(self, number, NULL, offset_bytes);
    }
    uint64_t inside_bytes = offset_bytes - source->header_bytes;
    const char *field = layout ? zp_layout_field(layout, inside_bytes).path : "[]";
    if (!layout && ecoprof_text(self->conversion->profile, source->name)[0] == '[') field = "";
    uint64_t key = (uintptr_t)field ^ (uintptr_t)layout << 20;
    uint32_t label = is_near ? 0 : zp_map_get(&self->labels_by_field, key);
    if (label) return label - 1;
    label =
        add_label(self, field, layout ? container_at(layout, &inside_bytes) : NULL, offset_bytes);
    if (!is_near) *zp_map_at(&self->labels_by_field, key) = label + 1;
    return label;
}

uint32_t zp_label_at(zp_sources *self, uint32_t origin, uint64_t offset_bytes) {
    if (offset_bytes >= NUMBERED_BYTES) return find_label(self, origin, offset_bytes);
    uint32_t *label = &self->facts.items[origin].near_labels[offset_bytes / sizeof(uint64_t)];
    if (!*label) *label = 1 + find_label(self, origin, offset_bytes);
    return *label - 1;
}

bool zp_label_in_tail(zp_sources *self, uint32_t origin, uint64_t offset_bytes, uint32_t *label) {
    const zp_heap_origin *source = &self->graph->origins.items[origin];
    if (offset_bytes < (uint64_t)source->header_bytes + source->element_bytes) return false;
    const zp_layout *layout = layout_of(self, origin);
    if (layout && zp_layout_is_flexible(layout)) return false;
    char number[24] = "+…";
    if (offset_bytes < NUMBERED_TAIL_BYTES)
        (void)snprintf(number, sizeof number, "+%" PRIu64, offset_bytes);
    *label = add_label(self, number, NULL, offset_bytes);
    return true;
}

bool zp_is_vector_end(zp_sources *self, uint32_t origin, uint64_t offset_bytes) {
    const zp_layout *layout = layout_of(self, origin);
    offset_bytes -= self->graph->origins.items[origin].header_bytes;
    const zp_container *container = layout ? container_at(layout, &offset_bytes) : NULL;
    return container && container->is_vector &&
           container->offset_bytes + offset_bytes > container->start_offset_bytes;
}

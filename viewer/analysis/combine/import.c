/* Copies one profile's entries into another. The target stores equal entries once, so those that it
 * already has cost no more memory. */
#include "analysis/combine/import.h"

#include <stdlib.h>

#include "containers/array.h"

/* Versions of zprof give one function different flags, and spell its name differently. */
static uint64_t identity_of(const ecoprof_function *function) {
    bool has_symbol = function->linkage_name != 0;
    const uint32_t parts[] = {function->module, function->file, function->line,
                              has_symbol ? function->linkage_name : function->name,
                              has_symbol ? 0 : function->full_name};
    return zp_hash_bytes(parts, sizeof parts);
}

/* Functions that the target itself tells apart are matched only exactly. */
#define AMBIGUOUS UINT32_MAX

static void index_functions(zp_import *import) {
    for (ecoprof_id id = 1; id < import->target->functions.count; id++) {
        uint32_t *known =
            zp_map_at(&import->functions, identity_of(&import->target->functions.items[id]));
        *known = *known ? AMBIGUOUS : id;
    }
}

zp_import zp_import_start(ecoprof *target, const ecoprof *source) {
    const size_t counts[ECOPROF_KIND_COUNT] = {
        [ECOPROF_STRING] = source->strings.count,     [ECOPROF_MODULE] = source->modules.count,
        [ECOPROF_FUNCTION] = source->functions.count, [ECOPROF_FRAME] = source->frames.count,
        [ECOPROF_STACK] = source->stacks.count,       [ECOPROF_THREAD] = source->threads.count,
    };
    zp_import import = {.target = target, .source = source};
    for (size_t kind = 0; kind < ECOPROF_KIND_COUNT; kind++)
        import.ids[kind] = zp_allocate(counts[kind], sizeof(ecoprof_id));
    index_functions(&import);
    return import;
}

void zp_import_end(zp_import *import) {
    for (size_t kind = 0; kind < ECOPROF_KIND_COUNT; kind++) free(import->ids[kind]);
    zp_map_free(&import->functions);
}

ecoprof_string zp_import_string(zp_import *import, ecoprof_string id) {
    ecoprof_string *known = &import->ids[ECOPROF_STRING][id];
    if (id && !*known)
        *known = ecoprof_add_string(import->target, ecoprof_text(import->source, id));
    return *known;
}

static ecoprof_id import_module(zp_import *import, ecoprof_id id) {
    ecoprof_id *known = &import->ids[ECOPROF_MODULE][id];
    if (!id || *known) return *known;
    ecoprof_module module = import->source->modules.items[id];
    module.path = zp_import_string(import, module.path);
    module.build_id = zp_import_string(import, module.build_id);
    return *known = ecoprof_add_module(import->target, module);
}

ecoprof_id zp_import_function(zp_import *import, ecoprof_id id) {
    ecoprof_id *known = &import->ids[ECOPROF_FUNCTION][id];
    if (!id || *known) return *known;
    ecoprof_function function = import->source->functions.items[id];
    function.name = zp_import_string(import, function.name);
    function.full_name = zp_import_string(import, function.full_name);
    function.linkage_name = zp_import_string(import, function.linkage_name);
    function.file = zp_import_string(import, function.file);
    function.module = import_module(import, function.module);
    ecoprof_id same = zp_map_get(&import->functions, identity_of(&function));
    if (!same || same == AMBIGUOUS) return *known = ecoprof_add_function(import->target, function);
    import->target->functions.items[same].flags |= function.flags;
    return *known = same;
}

static ecoprof_id import_frame(zp_import *import, ecoprof_id id) {
    ecoprof_id *known = &import->ids[ECOPROF_FRAME][id];
    if (!id || *known) return *known;
    ecoprof_frame frame = import->source->frames.items[id];
    frame.function = zp_import_function(import, frame.function);
    frame.file = zp_import_string(import, frame.file);
    return *known = ecoprof_add_frame(import->target, frame);
}

void zp_import_source_lines(zp_import *import) {
    for (size_t id = 1; id < import->source->source_lines.count; id++) {
        ecoprof_source_line line = import->source->source_lines.items[id];
        line.file = zp_import_string(import, line.file);
        if (ecoprof_find_source(import->target, line.file, line.line)) continue;
        line.text = zp_import_string(import, line.text);
        ecoprof_add_source_line(import->target, line);
    }
}

void zp_import_stacks(zp_import *import) {
    ecoprof_id *stacks = import->ids[ECOPROF_STACK];
    for (size_t id = 1; id < import->source->stacks.count; id++) {
        ecoprof_stack stack = import->source->stacks.items[id];
        stacks[id] = ecoprof_add_stack(import->target, stacks[stack.parent],
                                       import_frame(import, stack.frame));
    }
}

int64_t zp_import_value(zp_import *import, ecoprof_kind kind, int64_t value) {
    switch (kind) {
    case ECOPROF_STRING:
        return zp_import_string(import, value);
    case ECOPROF_MODULE:
        return import_module(import, value);
    case ECOPROF_FUNCTION:
        return zp_import_function(import, value);
    case ECOPROF_FRAME:
        return import_frame(import, value);
    case ECOPROF_STACK:
    case ECOPROF_THREAD:
        return import->ids[kind][value];
    default:
        return value;
    }
}

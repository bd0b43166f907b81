/* Probes name their functions themselves, so calls keep their names in a stripped binary and after
 * identical-code folding. Each is then matched with what the symbolizer has called it. */
#include "writer/convert/call_functions.h"

#include "abi/calls.h"
#include "writer/base/files.h"
#include "writer/convert/steps.h"

/* The symbol and the module are left out: a constructor has several symbols, and an inline function
 * may be in several binaries. */
uint64_t zp_function_identity(const ecoprof_function *function) {
    /* Terse debug information gives a name and a file, but no line and no parameters. */
    uint32_t parts[] = {function->name, function->full_name, function->line ? function->file : 0,
                        function->line};
    return zp_hash_bytes(parts, sizeof parts);
}

static ecoprof_function describe(zp_conversion *self, const zp_call_function *probed,
                                 const char *file) {
    zp_pool *pool = &self->recording->pool;
    ecoprof *profile = self->profile;
    zp_symbol_names names = zp_symbol_names_make(pool, probed->text, NULL);
    ecoprof_function function = {.line = probed->line};
    function.name = ecoprof_add_string(profile, names.name);
    function.full_name = ecoprof_add_string(profile, names.full_name);
    function.linkage_name = ecoprof_add_string(profile, names.linkage_name);
    if (*file) function.file = ecoprof_add_string(profile, zp_file_resolve(pool, NULL, file));
    /* As the symbolizer would say, so that a view does not depend on where samples fell. */
    if (zp_name_is_allocator(names.name))
        function.flags = ECOPROF_FUNCTION_ALLOCATOR;
    else if (!(probed->flags & ZP_CALL_FUNCTION_SYSTEM))
        function.flags = ECOPROF_FUNCTION_USER;
    return function;
}

static ecoprof_id find_or_add(ecoprof *profile, const zp_map *known, ecoprof_function function) {
    ecoprof_function terse = {.name = function.name, .full_name = function.full_name};
    ecoprof_id id = zp_map_get(known, zp_function_identity(&function));
    if (!id) id = zp_map_get(known, zp_function_identity(&terse));
    return id ? id : ecoprof_add_function(profile, function);
}

zp_call_functions zp_call_functions_read(zp_conversion *self) {
    ecoprof *profile = self->profile;
    zp_map known = {0};
    for (ecoprof_id id = 1; id < profile->functions.count; id++)
        *zp_map_at(&known, zp_function_identity(&profile->functions.items[id])) = id;

    zp_call_functions functions = {0};
    zp_records records =
        zp_recording_records(self->recording, ZP_LIST_CALL_FUNCTIONS,
                             sizeof(zp_call_function_record) + sizeof(zp_call_function));
    for (size_t i = 0; i < records.count; i++) {
        const zp_call_function_record *record = (const zp_call_function_record *)records.items[i];
        const zp_call_function *probed = (const zp_call_function *)(record + 1);
        const char *file = probed->text + strlen(probed->text) + 1;
        if (!probed->text[0] || file >= (const char *)record + record->record.size_bytes) {
            self->recording->damage_count++;
            continue;
        }
        ecoprof_function function = describe(self, probed, file);
        ecoprof_frame frame = {.function = find_or_add(profile, &known, function),
                               .file = function.file,
                               .line = function.line};
        *zp_map_at(&functions.frames, record->number) = ecoprof_add_frame(profile, frame);
        functions.has_main |= (probed->flags & ZP_CALL_FUNCTION_MAIN) != 0;
    }
    free((void *)records.items);
    zp_map_free(&known);
    return functions;
}

/* A recording becomes a profile in steps, one for each kind of data. */
#include "writer/convert/steps.h"

static void (*const steps[])(zp_conversion *) = {
    zp_convert_run,
    zp_convert_modules,
    zp_convert_samples,
    zp_convert_schedule,
    zp_convert_heap,
    zp_convert_light,
    zp_convert_mappings,
    zp_convert_snapshots,
    zp_convert_footprint,
    zp_convert_copies,
    zp_convert_copy_proofs,
    zp_convert_waits,
    zp_convert_spans,
    zp_convert_routes,
    zp_convert_calls, /* after every step that adds functions */
    zp_convert_history,
    zp_convert_timeline,
    zp_convert_build_notes,
    zp_convert_compile_commands,
    /* These two go by the frames that the others have added. */
    zp_convert_source,
    zp_convert_warnings,
};

void zp_conversion_release(zp_conversion *self) {
    for (size_t i = 0; i < self->modules.count; i++) {
        zp_map_free(&self->modules.items[i].sites);
        zp_map_free(&self->modules.items[i].typed_addresses);
    }
    free(self->address_types.items);
    free(self->modules.items);
    zp_map_free(&self->module_indexes);
    zp_map_free(&self->function_ids);
    zp_map_free(&self->file_ids);
    zp_map_free(&self->name_ids);
    free(self->site_frames.items);
    free(self->jit_map.ranges.items);
    free(self->paths);
    free(self->unresolved.items);
    free(self->own_times.items);
    if (!self->options->symbolizer) zp_symbolizer_free(self->symbolizer);
}

static ecoprof *convert(zp_recording *recording, zp_history_log history,
                        const zp_writer_options *options) {
    zp_conversion self = {
        .recording = recording,
        .history = history,
        .options = options,
        .symbolizer = options->symbolizer ? options->symbolizer : zp_symbolizer_new(),
        .profile = ecoprof_create(),
    };
    if (options->places) zp_symbolizer_search_in(self.symbolizer, options->places);
    for (size_t i = 0; i < ZP_COUNT_OF(steps); i++) steps[i](&self);
    zp_conversion_release(&self);
    return self.profile;
}

ecoprof *zp_recording_read(const char *path, const zp_writer_options *options,
                           ecoprof_error *error) {
    static const zp_writer_options defaults;
    zp_recording recording;
    if (!zp_recording_open(&recording, path, error)) return NULL;
    ecoprof *profile = NULL;
    if (!options) options = &defaults;
    zp_history_log history =
        options->omit_history ? (zp_history_log){0} : zp_history_log_read(&recording);
    if (zp_recording_load(&recording, error)) profile = convert(&recording, history, options);
    zp_history_log_free(&history);
    zp_recording_close(&recording);
    return profile;
}

/* Names a finished profile's code again, from debug files that were not at hand when it ran.
 *
 * A frame that had no line kept its address. One frame may now become several, so functions, frames
 * and stacks are built anew, by the same code as in a conversion. Strings keep their ids, which
 * lets the tables and snapshots move over with only their stacks translated. */
#include <unistd.h>

#include "heap/graph.h"
#include "writer/base/files.h"
#include "writer/convert/steps.h"

typedef struct {
    const ecoprof *old;
    zp_conversion conversion;
    ecoprof_id *ids[ECOPROF_KIND_COUNT]; /* by old id, for functions, frames and stacks */
    zp_map renamed_names;                /* an old function's name -> its new one */
    bool *is_renamed;                    /* by module */
} renaming;

/* Where the frame is in its binary, or 0. An older profile has only its function's start. */
static uint64_t address_of(const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    if (frame->address || !function->module || function->file) return frame->address;
    const char *name = ecoprof_text(profile, function->name);
    const char *binary =
        zp_base_name(ecoprof_text(profile, profile->modules.items[function->module].path));
    if (!zp_starts_with(name, binary) || !zp_starts_with(name + strlen(binary), "+0x")) return 0;
    return strtoull(name + strlen(binary) + 1, NULL, 16);
}

/* What the agent would have recorded of the module, as far as the profile tells. */
static void add_module(renaming *self, ecoprof_id id) {
    const ecoprof *old = self->old;
    const char *path = ecoprof_text(old, old->modules.items[id].path);
    const char *digits = ecoprof_text(old, old->modules.items[id].build_id);
    zp_module_record *record =
        zp_pool_zeroed(&self->conversion.recording->pool, sizeof *record + strlen(path) + 1);
    memcpy(record->path, path, strlen(path) + 1);
    record->id = id;
    for (; digits[0] && digits[1] && record->build_id_bytes < sizeof record->build_id; digits += 2)
        record->build_id[record->build_id_bytes++] =
            (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    if (strcmp(zp_base_name(path), ecoprof_text(old, old->run.program)) == 0)
        record->flags = ZP_MODULE_EXECUTABLE;
    for (size_t i = 1; i < old->functions.count && !record->flags; i++)
        if (old->functions.items[i].module == id &&
            old->functions.items[i].flags & ECOPROF_FUNCTION_USER)
            record->flags = ZP_MODULE_PROBED;
    /* Without a build id, no file can be known to be the one that ran. */
    if (record->build_id_bytes) zp_module_add(&self->conversion, record);
}

/* The module's id if it now has better names for the frame, or 0. */
static uint32_t module_that_knows(renaming *self, const ecoprof_frame *frame) {
    uint64_t address = address_of(self->old, frame);
    const ecoprof_function *was = &self->old->functions.items[frame->function];
    zp_module *module = address ? zp_module_opened(&self->conversion, was->module) : NULL;
    if (!module || zp_binary_describe(module->binary).state < ZP_BINARY_SYMBOLS) return 0;
    size_t count;
    const zp_function *now = zp_binary_resolve(module->binary, address, &count)->function;
    bool is_better =
        now->file ||
        (!now->is_offset && strcmp(now->names.name, ecoprof_text(self->old, was->name)) != 0);
    return is_better ? was->module : 0;
}

static ecoprof_id keep_function(renaming *self, ecoprof_id id) {
    ecoprof_id *known = &self->ids[ECOPROF_FUNCTION][id];
    if (id && !*known)
        *known = ecoprof_add_function(self->conversion.profile, self->old->functions.items[id]);
    return *known;
}

static ecoprof_id keep_frame(renaming *self, ecoprof_id id) {
    ecoprof_id *known = &self->ids[ECOPROF_FRAME][id];
    if (!id || *known) return *known;
    ecoprof_frame frame = self->old->frames.items[id];
    frame.function = keep_function(self, frame.function);
    return *known = ecoprof_add_frame(self->conversion.profile, frame);
}

/* Fills `sites`, by old frame, with 1 + the index of its first new one. Returns how many have. */
static size_t rename_frames(renaming *self, uint32_t *sites) {
    zp_conversion *conversion = &self->conversion;
    const ecoprof *profile = conversion->profile;
    size_t count = 0;
    for (size_t id = 1; id < self->old->frames.count; id++) {
        const ecoprof_frame *frame = &self->old->frames.items[id];
        uint32_t module = module_that_knows(self, frame);
        if (!module) continue;
        const zp_site_frame *site =
            zp_frames_of_address(conversion, module, address_of(self->old, frame));
        sites[id] = 1 + (uint32_t)(site - conversion->site_frames.items);
        self->ids[ECOPROF_FRAME][id] = site->frame;
        ecoprof_id function = profile->frames.items[site->frame].function;
        *zp_map_at(&self->renamed_names, self->old->functions.items[frame->function].name) =
            profile->functions.items[function].name;
        self->is_renamed[module] = true;
        count++;
    }
    return count;
}

/* Call probes named their functions themselves. Each must be one with what is now named alike. */
static void join_probed_functions(renaming *self) {
    const ecoprof *old = self->old, *profile = self->conversion.profile;
    zp_map named = {0};
    for (ecoprof_id id = 1; id < profile->functions.count; id++)
        *zp_map_at(&named, zp_function_identity(&profile->functions.items[id])) = id;
    for (size_t id = 1; id < old->functions.count; id++)
        if (!old->functions.items[id].module)
            self->ids[ECOPROF_FUNCTION][id] =
                zp_map_get(&named, zp_function_identity(&old->functions.items[id]));
    zp_map_free(&named);
}

static void rebuild_stacks(renaming *self, const uint32_t *sites) {
    const ecoprof *old = self->old;
    zp_conversion *conversion = &self->conversion;
    ecoprof_id *stacks = self->ids[ECOPROF_STACK];
    zp_stack_top *tops = zp_allocate(old->stacks.count, sizeof *tops);
    for (size_t id = 1; id < old->stacks.count; id++) {
        ecoprof_stack was = old->stacks.items[id];
        uint32_t first = sites[was.frame];
        zp_site_frame kept = {.frame = keep_frame(self, was.frame), .is_last = true};
        tops[id] = zp_stack_extend(conversion, tops[was.parent],
                                   first ? &conversion->site_frames.items[first - 1] : &kept);
        stacks[id] = tops[id].stack;
    }
    free(tops);
}

/* The column counts frames at a stack's leaf, of which there may now be more. */
static int64_t recount_leaf_frames(const renaming *self, ecoprof_id stack, int64_t count) {
    ecoprof_id caller = stack;
    while (count-- > 0 && caller) caller = self->old->stacks.items[caller].parent;
    const ecoprof_stack *stacks = self->conversion.profile->stacks.items;
    const ecoprof_id *ids = self->ids[ECOPROF_STACK];
    count = 0;
    for (ecoprof_id at = ids[stack]; at > ids[caller]; at = stacks[at].parent) count++;
    return count;
}

static void translate_table(renaming *self, ecoprof_table *table) {
    const int64_t *stacks = ecoprof_find_column(table, "stack", ECOPROF_STACK);
    int64_t *wrappers = (int64_t *)ecoprof_find_column(table, "wrapper_frames", ECOPROF_NUMBER);
    for (size_t row = 0; stacks && wrappers && row < table->row_count; row++)
        wrappers[row] = recount_leaf_frames(self, (ecoprof_id)stacks[row], wrappers[row]);
    for (size_t i = 0; i < table->column_count; i++)
        for (size_t row = 0; row < table->row_count; row++) {
            ecoprof_kind kind = table->columns[i].kind;
            int64_t *value = &table->columns[i].values[row];
            if (kind == ECOPROF_STACK) *value = self->ids[kind][*value];
            if (kind == ECOPROF_FRAME) *value = keep_frame(self, (ecoprof_id)*value);
            if (kind == ECOPROF_FUNCTION) *value = keep_function(self, (ecoprof_id)*value);
        }
}

static void translate_snapshot(renaming *self, zp_graph *graph) {
    for (size_t i = 0; i < graph->origins.count; i++) {
        zp_heap_origin *origin = &graph->origins.items[i];
        origin->stack = self->ids[ECOPROF_STACK][origin->stack];
        origin->name = zp_map_get(&self->renamed_names, origin->name) ?: origin->name;
    }
}

#define MOVE_LIST(to, from, list)                                                                  \
    (memcpy(&(to)->list, &(from)->list, sizeof((to)->list)),                                       \
     memset(&(from)->list, 0, sizeof((from)->list)))

static void move_measurements(renaming *self, ecoprof *old) {
    ecoprof *profile = self->conversion.profile;
    for (size_t i = 0; i < old->tables.count; i++) translate_table(self, old->tables.items[i]);
    for (size_t i = 0; i < zp_snapshot_count(old); i++)
        translate_snapshot(self, zp_snapshot_at(old, i)->graph);
    MOVE_LIST(profile, old, tables);
    MOVE_LIST(profile, old, snapshots);
    MOVE_LIST(profile, old, peak_snapshot);
    MOVE_LIST(profile, old, facts);
}

/* One warning may be about several binaries, and holds while any of them is as it was. */
static bool is_outdated(const renaming *self, const char *warning) {
    if (zp_warning_is_of_missing_source(warning)) return !self->conversion.options->omit_source;
    const char *others = strstr(warning, "(likewise ");
    bool is_about_renamed = false;
    for (size_t id = 1; id < self->old->modules.count; id++) {
        const char *path = ecoprof_text(self->old, self->old->modules.items[id].path);
        if (self->is_renamed[id])
            is_about_renamed |= zp_warning_is_of_names(warning, path);
        else if (others && strstr(others, zp_base_name(path)))
            return false;
    }
    return is_about_renamed;
}

static void renew_warnings(renaming *self) {
    for (size_t i = 1; i < self->old->warnings.count; i++) {
        const char *text = ecoprof_text(self->old, self->old->warnings.items[i].text);
        if (!is_outdated(self, text)) ecoprof_add_warning(self->conversion.profile, "%s", text);
    }
    /* That the other binaries are not on this machine is no fault of the profile. */
    for (size_t i = 0; i < self->conversion.modules.count; i++) {
        zp_module *module = &self->conversion.modules.items[i];
        if (!self->is_renamed[module->record->id]) module->binary = NULL;
    }
    zp_warn_of_names(&self->conversion);
}

/* Returns NULL if an entry is there twice, which would shift the ids after it. */
static ecoprof *copy_unchanging(const ecoprof *old) {
    ecoprof *profile = ecoprof_create();
    profile->run = old->run;
    for (size_t i = 1; i < old->strings.count; i++)
        ecoprof_add_string(profile, old->strings.items[i]);
    for (size_t i = 1; i < old->modules.count; i++)
        ecoprof_add_module(profile, old->modules.items[i]);
    for (size_t i = 1; i < old->threads.count; i++)
        ecoprof_add_thread(profile, old->threads.items[i]);
    for (size_t i = 1; i < old->source_lines.count; i++)
        ecoprof_add_source_line(profile, old->source_lines.items[i]);
    if (profile->strings.count == old->strings.count &&
        profile->modules.count == old->modules.count)
        return profile;
    ecoprof_free(profile);
    return NULL;
}

static void rename_all(renaming *self, ecoprof *old, size_t *renamed_count) {
    for (ecoprof_id id = 1; id < old->modules.count; id++) add_module(self, id);
    uint32_t *sites = zp_allocate(old->frames.count, sizeof *sites);
    *renamed_count = rename_frames(self, sites);
    join_probed_functions(self);
    rebuild_stacks(self, sites);
    free(sites);
    move_measurements(self, old);
    renew_warnings(self);
    zp_convert_source(&self->conversion);
}

ecoprof *zp_profile_symbolize(ecoprof *old, const zp_writer_options *options, size_t *renamed_count,
                              ecoprof_error *error) {
    zp_recording nothing_recorded = {0};
    if (!getcwd(nothing_recorded.header.directory, sizeof nothing_recorded.header.directory))
        nothing_recorded.header.directory[0] = '\0';
    renaming self = {.old = old,
                     .conversion = {.recording = &nothing_recorded, .options = options}};
    ecoprof *profile = self.conversion.profile = copy_unchanging(old);
    if (profile) {
        self.conversion.symbolizer = zp_symbolizer_new();
        zp_symbolizer_search_in(self.conversion.symbolizer, options->places);
        self.ids[ECOPROF_FUNCTION] = zp_allocate(old->functions.count, sizeof(ecoprof_id));
        self.ids[ECOPROF_FRAME] = zp_allocate(old->frames.count, sizeof(ecoprof_id));
        self.ids[ECOPROF_STACK] = zp_allocate(old->stacks.count, sizeof(ecoprof_id));
        self.is_renamed = zp_allocate(old->modules.count, sizeof *self.is_renamed);
        rename_all(&self, old, renamed_count);
        zp_conversion_release(&self.conversion);
    } else {
        ecoprof_fail(error, "it lists a text or a binary twice, so it was not written by zprof");
    }
    for (size_t kind = 0; kind < ECOPROF_KIND_COUNT; kind++) free(self.ids[kind]);
    free(self.is_renamed);
    zp_map_free(&self.renamed_names);
    zp_pool_free(&nothing_recorded.pool);
    ecoprof_free(old);
    return profile;
}

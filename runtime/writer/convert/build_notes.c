/* What only the whole program shows about its build: globs that matched nothing in any file, files
 * that were built without the call probes that others have, and its -isystem folders. */
#include "abi/calls.h"
#include "writer/base/files.h"
#include "writer/convert/steps.h"

enum { MAX_GLOB_WARNINGS = 8 };

static const zp_build_note_record *note_at(const zp_records *notes, size_t index) {
    return (const zp_build_note_record *)notes->items[index];
}

static uint64_t hash_text(const zp_build_note_record *note) {
    return zp_hash_text(note->text);
}

static void warn_of_globs(ecoprof *profile, const zp_records *notes) {
    zp_map settled = {0};
    for (size_t i = 0; i < notes->count; i++)
        if (note_at(notes, i)->type == ZP_NOTE_GLOB_MATCHED)
            *zp_map_at(&settled, hash_text(note_at(notes, i))) = 1;
    for (size_t i = 0, count = 0; i < notes->count && count < MAX_GLOB_WARNINGS; i++) {
        const zp_build_note_record *note = note_at(notes, i);
        if (note->type != ZP_NOTE_GLOB_UNMATCHED || (*zp_map_at(&settled, hash_text(note)))++)
            continue;
        ecoprof_add_warning(profile,
                            "%s matched no function and no file; check its spelling, and for a "
                            "system header add --profile-stdlib",
                            note->text);
        count++;
    }
    zp_map_free(&settled);
}

static const zp_build_note_record *find_note(const zp_records *notes, zp_build_note type) {
    for (size_t i = 0; i < notes->count; i++)
        if (note_at(notes, i)->type == type) return note_at(notes, i);
    return NULL;
}

static void mark_system_folder(zp_conversion *self, const char *spelled) {
    ecoprof *profile = self->profile;
    const char *folder = zp_file_resolve(&self->recording->pool, NULL, spelled);
    size_t length = strlen(folder);
    for (size_t id = 1; id < profile->functions.count; id++) {
        ecoprof_function *function = &profile->functions.items[id];
        const char *file = ecoprof_text(profile, function->file);
        if (length && strncmp(file, folder, length) == 0 && file[length] == '/')
            function->flags |= ECOPROF_FUNCTION_ISYSTEM;
    }
}

void zp_convert_build_notes(zp_conversion *self) {
    zp_records notes =
        zp_recording_records(self->recording, ZP_LIST_BUILD_NOTES, sizeof(zp_build_note_record));
    warn_of_globs(self->profile, &notes);
    for (size_t i = 0; i < notes.count; i++)
        if (note_at(&notes, i)->type == ZP_NOTE_SYSTEM_FOLDER)
            mark_system_folder(self, note_at(&notes, i)->text);
    const zp_build_note_record *unprobed = find_note(&notes, ZP_NOTE_NO_CALLS);
    if (unprobed && find_note(&notes, ZP_NOTE_CALLS))
        ecoprof_add_warning(self->profile,
                            "only part of the program has call probes, so the rest counts as its "
                            "callers' time; build %s and the others with --profile-calls",
                            zp_base_name(unprobed->text));
    free((void *)notes.items);
}

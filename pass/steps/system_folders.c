/* Notes the -isystem folders that the module has code from. Debug information does not tell them
 * from the user's own, and reports count them as libraries. It adds no code. */
#include "steps/steps.h"

#include "ir/build_notes.h"
#include "source/source.h"
#include "source/system_headers.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MAX_FILES = 512, MAX_FOLDERS = 64 };

/* Returns whether `key` is new. A full set takes no more. */
static bool add_once(uint64_t *keys, size_t *count, size_t capacity, uint64_t key) {
    for (size_t i = 0; i < *count; i++)
        if (keys[i] == key) return false;
    if (*count == capacity) return false;
    keys[(*count)++] = key;
    return true;
}

void zp_system_folders_note(zp_unit *unit) {
    /* A project that names its own sources with -isystem only wants fewer warnings. */
    if (zp_length_in_isystem_folder(zp_unit_source_file(unit))) return;
    uint64_t files[MAX_FILES], folders[MAX_FOLDERS];
    size_t file_count = 0, folder_count = 0;
    ZP_EACH_FUNCTION(function, unit) {
        LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
        LLVMMetadataRef file = subprogram ? LLVMDIScopeGetFile(subprogram) : NULL;
        if (!file || !add_once(files, &file_count, MAX_FILES, (uintptr_t)file)) continue;
        char path[PATH_MAX];
        zp_source_file_name(file, path);
        size_t inside = zp_length_in_isystem_folder(path), length = strlen(path);
        if (!inside || inside >= length || path[length - inside] != '/') continue;
        path[length - inside] = '\0';
        if (add_once(folders, &folder_count, MAX_FOLDERS, zp_ir_hash_text(0, path)))
            zp_build_note_add(unit, ZP_NOTE_SYSTEM_FOLDER, path, path);
    }
}

/* Notes how a C++ file was compiled (abi/compile_commands.h). It adds no code.
 *
 * The plugin runs inside the compiler, whose command line is the user's own, or else the longer
 * one with -cc1 that clang made of it. Most flags are spelled alike in both. */
#include "abi/compile_commands.h"
#include "steps.h"

#include <limits.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool hides_paths(const char *word) {
    const char *folder = strstr(word, "-compilation-dir=");
    if (folder) return strchr(folder, '=')[1] != '/';
    return strncmp(word, "-f", 2) == 0 && strstr(word, "-prefix-map=");
}

/* What a user would write for a flag of -cc1 whose value follows it, or NULL. */
static const char *users_spelling(const char *word) {
    if (strcmp(word, "-target-cpu") == 0) return "-march=";
    return strcmp(word, "-internal-isystem") == 0 ? "-isystem\n" : NULL;
}

/* Returns false if the flags are not all known, or are not to be kept. */
static bool copy_flags(FILE *command_line, FILE *out) {
    char *word = NULL;
    size_t capacity = 0;
    bool is_whole = true;
    const char *before_value = NULL;
    while (is_whole && getdelim(&word, &capacity, '\0', command_line) > 0) {
        if (strcmp(word, "-Xclang") == 0) continue;
        is_whole = *word != '@' && !hides_paths(word) && !strchr(word, '\n');
        size_t length = before_value ? 1 : zp_source_flag_length(word);
        if (length) fprintf(out, "%s%s\n", before_value ? before_value : "", word);
        before_value = length == 2 ? "" : length ? NULL : users_spelling(word);
    }
    free(word);
    return is_whole;
}

static void add_entry(zp_unit *unit, const char *entry, size_t size) {
    zp_section section;
    if (!zp_section_open(&section, ZP_COMPILE_COMMANDS_SECTION)) return;
    zp_ir_write_bytes(section.assembly, entry, size + 1);
    zp_section_close(&section, unit);
}

void zp_compile_command_note(zp_unit *unit) {
    char folder[PATH_MAX], *entry = NULL;
    if (!LLVMGetNamedMetadataNumOperands(unit->module, "llvm.dbg.cu") || !zp_unit_is_cxx(unit) ||
        !getcwd(folder, sizeof folder))
        return;
    FILE *command_line = fopen("/proc/self/cmdline", "re");
    if (!command_line) return;
    size_t size = 0;
    FILE *out = open_memstream(&entry, &size);
    if (out) {
        fprintf(out, "%d%c%s%c%s%c", LLVM_VERSION_MAJOR, 0, folder, 0, zp_unit_source_file(unit),
                0);
        bool is_whole = copy_flags(command_line, out);
        if (fclose(out) == 0 && is_whole) add_entry(unit, entry, size);
    }
    free(entry);
    fclose(command_line);
}

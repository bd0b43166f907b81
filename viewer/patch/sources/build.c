/* Reads the tables "compile_commands" and "source_versions". */
#include "patch/sources/build.h"

#include <md5.h>

#include "abi/compile_commands.h"

static zp_strings source_flags(const zp_strings *words) {
    zp_strings flags = {0};
    size_t left = 0;
    for (size_t i = 0; i < words->count; i++) {
        if (strcmp(words->items[i], "-Xclang") == 0) continue;
        if (!left) left = zp_source_flag_length(words->items[i]);
        if (!left) continue;
        ZP_PUSH(&flags, zp_format("%s", words->items[i]));
        left--;
    }
    if (left) free(flags.items[--flags.count]);
    return flags;
}

static bool are_equal(const zp_strings *one, const zp_strings *other) {
    for (size_t i = 0; i < one->count && i < other->count; i++)
        if (strcmp(one->items[i], other->items[i]) != 0) return false;
    return one->count == other->count;
}

const zp_command *zp_commands_find(const zp_commands *commands, const zp_source *source) {
    for (size_t i = 0; i < commands->count; i++)
        if (commands->items[i].source == source) return &commands->items[i];
    return NULL;
}

void zp_commands_add(zp_commands *commands, const zp_source *source, const char *folder,
                     const zp_strings *words) {
    if (!source) return;
    zp_strings flags = source_flags(words);
    zp_command *earlier = (zp_command *)zp_commands_find(commands, source);
    if (!earlier) {
        ZP_PUSH(commands, (zp_command){source, zp_format("%s", folder), flags, false});
        return;
    }
    earlier->is_ambiguous |= !are_equal(&earlier->flags, &flags);
    zp_strings_free(&flags);
}

void zp_commands_free(zp_commands *commands) {
    for (size_t i = 0; i < commands->count; i++) {
        free(commands->items[i].folder);
        zp_strings_free(&commands->items[i].flags);
    }
    free(commands->items);
}

zp_commands zp_build_commands(const ecoprof *profile, zp_texts *sources) {
    const ecoprof_table *table = ecoprof_find_table(profile, "compile_commands");
    const int64_t *files = ecoprof_find_column(table, "file", ECOPROF_STRING);
    const int64_t *folders = ecoprof_find_column(table, "folder", ECOPROF_STRING);
    const int64_t *flags = ecoprof_find_column(table, "flags", ECOPROF_STRING);
    zp_commands commands = {0};
    for (size_t row = 0; files && folders && flags && row < table->row_count; row++) {
        zp_strings words = {0};
        for (const char *at = ecoprof_text(profile, flags[row]), *end; (end = strchr(at, '\n'));
             at = end + 1)
            ZP_PUSH(&words, zp_format("%.*s", (int)(end - at), at));
        zp_commands_add(&commands, zp_source_open(sources, ecoprof_text(profile, files[row])),
                        ecoprof_text(profile, folders[row]), &words);
        zp_strings_free(&words);
    }
    return commands;
}

int zp_build_clang_version(const ecoprof *profile) {
    const ecoprof_table *table = ecoprof_find_table(profile, "compile_commands");
    const int64_t *versions = ecoprof_find_column(table, "clang", ECOPROF_NUMBER);
    return versions && table->row_count ? (int)versions[0] : 0;
}

/* The build may have reached the file through a link, or under a name that it made relative. */
static bool is_named(const zp_source *source, const char *name) {
    if (strcmp(zp_base_name(name), zp_base_name(source->path)) != 0) return false;
    char *path = realpath(name, NULL);
    bool is_same = path && strcmp(path, source->path) == 0;
    free(path);
    return is_same;
}

bool zp_build_has_changed(const ecoprof *profile, const zp_source *source,
                          const zp_source *beside) {
    const ecoprof_table *table = ecoprof_find_table(profile, "source_versions");
    const int64_t *files = ecoprof_find_column(table, "file", ECOPROF_STRING);
    const int64_t *digests = ecoprof_find_column(table, "md5", ECOPROF_STRING);
    const int64_t *times_ns = ecoprof_find_column(table, "built_unix_ns", ECOPROF_NUMBER);
    char digest[MD5_DIGEST_STRING_LENGTH];
    MD5Data((const uint8_t *)source->text, source->size_bytes, digest);
    int64_t built_ns = (int64_t)profile->run.start_unix_ns;
    bool is_known = false;
    for (size_t row = 0; files && digests && times_ns && row < table->row_count; row++) {
        const char *name = ecoprof_text(profile, files[row]);
        if (times_ns[row] > 0 && times_ns[row] < built_ns && is_named(beside, name))
            built_ns = times_ns[row];
        if (!is_named(source, name)) continue;
        if (strcmp(ecoprof_text(profile, digests[row]), digest) != 0) return true;
        is_known = true;
    }
    return !is_known && source->modified_unix_ns > built_ns;
}

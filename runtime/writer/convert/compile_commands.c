/* What `zprof view --patch` needs of the build: how each file was compiled, and what the sources
 * held then. Only copies are ever patched, so a run without them needs neither. */
#include <stdio.h>

#include "abi/source_digests.h"
#include "writer/base/files.h"
#include "writer/convert/steps.h"

static const ecoprof_column command_columns[] = {{"file", ECOPROF_STRING, NULL},
                                                 {"folder", ECOPROF_STRING, NULL},
                                                 {"flags", ECOPROF_STRING, NULL},
                                                 {"clang", ECOPROF_NUMBER, NULL}};
static const ecoprof_column version_columns[] = {{"file", ECOPROF_STRING, NULL},
                                                 {"md5", ECOPROF_STRING, NULL},
                                                 {"built_unix_ns", ECOPROF_NUMBER, NULL}};

typedef struct {
    zp_conversion *conversion;
    ecoprof_table *commands, *versions;
    int64_t built_ns; /* of the binary in hand */
} build_tables;

static void add_command(const zp_compile_command *command, void *context) {
    build_tables *self = context;
    ecoprof *profile = self->conversion->profile;
    if (strlen(command->flags) >= ECOPROF_MAX_STRING_BYTES) return;
    char *file =
        zp_file_resolve(&self->conversion->recording->pool, command->folder, command->file);
    ecoprof_sum_row(self->commands, (int64_t[]){ecoprof_add_string(profile, file),
                                                ecoprof_add_string(profile, command->folder),
                                                ecoprof_add_string(profile, command->flags),
                                                strtol(command->version, NULL, 10)});
}

static void add_version(const char *file, const uint8_t *digest, void *context) {
    build_tables *self = context;
    ecoprof *profile = self->conversion->profile;
    if (zp_starts_with(file, "/usr/include/") || zp_starts_with(file, "/usr/lib/")) return;
    char digits[2 * ZP_SOURCE_DIGEST_BYTES + 1];
    for (size_t i = 0; i < ZP_SOURCE_DIGEST_BYTES; i++)
        (void)snprintf(digits + 2 * i, 3, "%02x", digest[i]);
    ecoprof_sum_row(self->versions,
                    (int64_t[]){ecoprof_add_string(profile, file),
                                ecoprof_add_string(profile, digits), self->built_ns});
}

void zp_convert_compile_commands(zp_conversion *self) {
    if (!zp_keeps_source(self) || !zp_has_constructor_copies(self->recording)) return;
    build_tables tables = {
        .conversion = self,
        .commands = ecoprof_add_table(self->profile, "compile_commands", command_columns,
                                      ZP_COUNT_OF(command_columns)),
        .versions = ecoprof_add_table(self->profile, "source_versions", version_columns,
                                      ZP_COUNT_OF(version_columns)),
    };
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module *module = &self->modules.items[i];
        if (!module->binary || !module->has_user_code) continue;
        tables.built_ns = (int64_t)zp_binary_describe(module->binary).modified_ns;
        zp_binary_visit_commands(module->binary, add_command, &tables);
        zp_binary_visit_digests(module->binary, add_version, &tables);
    }
}

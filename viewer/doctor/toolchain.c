/* Checks of the whole chain, from the compiler to a symbolized profile. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "doctor/checks.h"
#include "driver/compiler.h"
#include "driver/files.h"
#include "driver/process.h"

#define TRIAL_FUNCTION "make_blocks"
enum { TRIAL_ALLOCATIONS = 77 };

/* Like "14 19", for the caller to free. */
static char *installed_plugin_versions(void) {
    char *pattern = zp_installed_path("lib/zprof-[0-9][0-9].so");
    zp_words versions = {0};
    glob_t plugins = {0};
    if (glob(pattern, 0, NULL, &plugins) != 0) ZP_WORDS_ADD(&versions, "none");
    for (size_t i = 0; i < plugins.gl_pathc; i++)
        zp_words_add_format(&versions, "%.2s", strrchr(plugins.gl_pathv[i], '-') + 1);
    char *list = zp_words_join(&versions);
    globfree(&plugins);
    zp_strings_free(&versions);
    free(pattern);
    return list;
}

zp_finding zp_check_compiler(void) {
    ecoprof_error error;
    char *compiler = zp_compiler_name(ZP_LANGUAGE_C);
    char *versions = installed_plugin_versions();
    int major = zp_compiler_major(compiler, &error);
    char *plugin = major ? zp_compiler_plugin(major, &error) : NULL;
    zp_finding finding =
        plugin
            ? zp_finding_make(ZP_HEALTH_GOOD, NULL, "%s is version %d (plugins: %s)", compiler,
                              major, versions)
            : zp_finding_make(ZP_HEALTH_BROKEN, NULL, "%s (plugins: %s)", error.message, versions);
    free(plugin);
    free(versions);
    free(compiler);
    return finding;
}

static bool write_trial_source(const char *path, ecoprof_error *error) {
    FILE *file = fopen(path, "we");
    if (file)
        fprintf(file,
                "#include <stdlib.h>\n"
                "void *volatile block;\n"
                "static void " TRIAL_FUNCTION "(void) {\n"
                "    for (int i = 0; i < %d; i++) free(block = malloc(24));\n"
                "}\n"
                "int main(void) { " TRIAL_FUNCTION "(); }\n",
                TRIAL_ALLOCATIONS);
    return (file && fclose(file) == 0) ||
           ecoprof_fail(error, "cannot write %s; set TMPDIR to a folder with free space", path);
}

/* If the step printed anything as it failed, the first line of that is the error. */
static bool run_step(zp_words *words, ecoprof_error *error) {
    char *printed;
    bool succeeded = zp_process_run_tool(words, &printed, error);
    if (!succeeded && *printed) ecoprof_fail(error, "%.*s", (int)strcspn(printed, "\n"), printed);
    free(printed);
    zp_strings_free(words);
    return succeeded;
}

/* The program is started directly, so that the bootstrap and the agent's own finishing are tried.
 */
static ecoprof *profile_trial(const char *folder, ecoprof_error *error) {
    char *source = zp_format("%s/trial.c", folder);
    char *program = zp_format("%s/trial", folder);
    char *output = zp_format("%s/trial" ECOPROF_SUFFIX, folder);
    zp_words build = {0};
    zp_words start = {0};
    ZP_WORDS_ADD(&build, zp_tool_path(), "cc", "--profile", "-O2", source, "-o", program);
    ZP_WORDS_ADD(&start, program);
    unsetenv("ZPROF");
    setenv("ZPROF_OUTPUT", output, 1);
    bool has_run =
        write_trial_source(source, error) && run_step(&build, error) && run_step(&start, error);
    ecoprof *profile = has_run ? ecoprof_read(output, error) : NULL;
    if (has_run && !profile)
        ecoprof_fail(error, "a test program wrote no profile; build or install zprof again");
    zp_strings_free(&start);
    zp_strings_free(&build);
    free(output);
    free(program);
    free(source);
    return profile;
}

static int64_t count_symbolized_allocations(const ecoprof *profile) {
    const ecoprof_table *heap = ecoprof_find_table(profile, "heap");
    const int64_t *stacks = ecoprof_find_column(heap, "stack", ECOPROF_STACK);
    const int64_t *allocs = ecoprof_find_column(heap, "allocs", ECOPROF_AMOUNT);
    int64_t count = 0;
    for (size_t row = 0; stacks && allocs && row < heap->row_count; row++) {
        for (int64_t id = stacks[row]; id; id = profile->stacks.items[id].parent) {
            const ecoprof_frame *frame = &profile->frames.items[profile->stacks.items[id].frame];
            ecoprof_string name = profile->functions.items[frame->function].name;
            if (frame->line && strcmp(ecoprof_text(profile, name), TRIAL_FUNCTION) == 0)
                count += allocs[row];
        }
    }
    return count;
}

zp_finding zp_check_trial_run(void) {
    ecoprof_error error;
    char *agent = zp_installed_require(ZP_AGENT_FILE, &error);
    char *folder = agent ? zp_scratch_create(&error) : NULL;
    ecoprof *profile = folder ? profile_trial(folder, &error) : NULL;
    zp_scratch_remove(folder);
    free(agent);
    if (!profile) return zp_finding_make(ZP_HEALTH_BROKEN, NULL, "%s", error.message);

    int64_t count = count_symbolized_allocations(profile);
    ecoprof_free(profile);
    return zp_finding_make(count == TRIAL_ALLOCATIONS ? ZP_HEALTH_GOOD : ZP_HEALTH_BROKEN,
                           "unset LD_PRELOAD and ZPROF_FLAGS, or build zprof again",
                           "built and ran a program, and found %lld of its %d allocations by line",
                           (long long)count, TRIAL_ALLOCATIONS);
}

zp_finding zp_check_dwarf_reader(void) {
    if (ZP_WRITER_DWARF_VERSION >= 5)
        return zp_finding_make(ZP_HEALTH_GOOD, NULL, "reads DWARF 4 and 5");
    return zp_finding_make(
        ZP_HEALTH_LIMITED, "use 'zprof cc' or -gdwarf-4, or build zprof with libdwarf 0.4 or later",
        "this version cannot find inlined functions in very large DWARF 5 units");
}

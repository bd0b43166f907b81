/* zprof merge: the sum of many profiles, of which one is in memory at a time. */
#include "analysis/combine/merge.h"
#include "actions/open_profile.h"
#include "cli/arguments.h"
#include "cli/messages.h"
#include "files/spare.h"
#include "output/figures.h"
#include "terminal/progress.h"

static int add_file(zp_merge *sum, const char *path) {
    ecoprof *profile = zp_profile_open(path);
    if (!profile) return ZP_EXIT_FAILED;
    ecoprof_error error;
    bool is_added = zp_merge_add(sum, profile, &error);
    ecoprof_free(profile);
    return is_added ? ZP_EXIT_DONE : zp_say_failed("cannot add %s: %s", path, error.message);
}

static int save(const ecoprof *profile, size_t count, const char *output) {
    ecoprof_error error;
    zp_progress_show("writing %s", output);
    if (!zp_file_may_become_profile(output, &error) || !ecoprof_write(profile, output, &error))
        return zp_say_failed("%s", error.message);
    zp_say("summed %s in %s", zp_counted((int64_t)count, "profile").text, output);
    for (size_t id = 1; id < profile->warnings.count; id++)
        zp_say("warning: %s", ecoprof_text(profile, profile->warnings.items[id].text));
    return ZP_EXIT_DONE;
}

static int merge(const zp_arguments *arguments) {
    const char *output = zp_arguments_text(arguments, ZP_OPTION_OUTPUT);
    if (!output) return zp_say_misused("the sum needs a name; add '-o all.ecoprof'");
    size_t count = arguments->operand_count;
    int status = ZP_EXIT_DONE;
    /* Run twice, "merge *.ecoprof -o all.ecoprof" would otherwise count everything twice. */
    for (size_t i = 0; i < count && status == ZP_EXIT_DONE; i++)
        status = zp_profile_protect(arguments->operands[i], output);

    zp_merge *sum = zp_merge_start();
    for (size_t i = 0; i < count && status == ZP_EXIT_DONE; i++) {
        zp_progress_show("merging %zu of %zu", i + 1, count);
        status = add_file(sum, arguments->operands[i]);
    }
    if (status == ZP_EXIT_DONE) status = save(zp_merge_finish(sum), count, output);
    zp_merge_free(sum);
    return status;
}

const zp_command zp_command_merge = {
    .name = "merge",
    .synopsis = "FILE... -o OUT",
    .summary = "sum the profiles of many processes",
    .description =
        "Adds up forked workers, MPI ranks or hosts into one profile, which every report reads.\n"
        "Heap snapshots, timelines and memory over time have no sum, and are left out.\n",
    .examples =
        (const zp_example[]){{"zprof merge app.*.ecoprof -o all.ecoprof", "every worker"}, {0}},
    .groups = ZP_IN(OUTPUT),
    .least_operands = 1,
    .most_operands = ZP_ANY_NUMBER,
    .run = merge,
};

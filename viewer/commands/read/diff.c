/* zprof diff: what changed between two profiles. */
#include <stdlib.h>

#include "actions/leak_arguments.h"
#include "actions/open_profile.h"
#include "actions/range_arguments.h"
#include "actions/report_arguments.h"
#include "cli/arguments.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "export/flamegraph.h"
#include "export/folded.h"
#include "files/replace.h"
#include "output/report_file.h"
#include "report/comparison.h"
#include "terminal/progress.h"
#include "views/views.h"
#include "web/html.h"

static bool write_stacks(const zp_comparison *comparison, FILE *out, ecoprof_error *error) {
    const zp_report_options *options = comparison->options;
    zp_metric metric;
    if (!zp_metric_parse(options->argument, &metric, error) ||
        !zp_diff_require(comparison->diff, metric, error))
        return false;
    zp_diff_sides sides = zp_diff_select(comparison->diff, options->filters);
    if (options->view == ZP_VIEW_FOLDED)
        zp_folded_write_change(&sides.before, &sides.after, metric, out);
    else
        zp_flamegraph_write_change(&sides.before, &sides.after, metric, out);
    zp_diff_sides_free(&sides);
    return true;
}

static void write_page(const zp_comparison *comparison, FILE *out) {
    const zp_site_profile profiles[] = {{comparison->diff->before, .path = comparison->before_path},
                                        {comparison->diff->after, .path = comparison->after_path}};
    zp_html_write((zp_site_content){profiles, 2, comparison->options->filters,
                                    .rows = comparison->options->rows, .opening = "view=compare"},
                  out);
}

static bool write_report(FILE *out, const void *content, ecoprof_error *error) {
    const zp_comparison *comparison = content;
    const zp_report_options *options = comparison->options;
    if (zp_report_is_export(options)) zp_progress_make_way_for(out);
    if (options->view == ZP_VIEW_HTML)
        write_page(comparison, out);
    else if (options->view != ZP_VIEW_SUMMARY)
        return write_stacks(comparison, out, error);
    else if (options->json)
        zp_comparison_print_json(comparison, out);
    else
        zp_comparison_print(comparison, out);
    return true;
}

static int compare(const ecoprof *before, const ecoprof *after, const zp_arguments *arguments,
                   const zp_report_options *options) {
    const char *output = zp_arguments_text(arguments, ZP_OPTION_OUTPUT);
    ecoprof_error error;
    zp_progress_show("comparing");
    zp_diff *diff = zp_diff_create(before, after, &error);
    if (!diff) return zp_say_failed("%s", error.message);
    char *before_label = zp_range_label(before, arguments->operands[0]);
    char *after_label = zp_range_label(after, arguments->operands[arguments->operand_count - 1]);
    zp_comparison comparison = {diff, before_label, after_label, options};
    bool is_written = output ? zp_file_may_become_report(output, false, &error) &&
                                   zp_file_replace(output, write_report, &comparison, &error)
                             : write_report(stdout, &comparison, &error);
    char *miss = zp_filters_miss(diff->joint, &options->filters);
    if (miss && is_written) zp_say("%s", miss);
    free(miss);
    zp_diff_free(diff);
    free(before_label);
    free(after_label);
    return is_written ? ZP_EXIT_DONE : zp_say_failed("%s", error.message);
}

static ecoprof *open_side(const char *path, const zp_arguments *arguments, zp_range_options range,
                          const zp_suppressions *suppressions) {
    zp_progress_show("reading %s", path);
    ecoprof *profile = zp_range_apply(arguments, range, zp_profile_open(path));
    if (profile) zp_leaks_settle(profile, suppressions, NULL);
    return profile;
}

static int diff(const zp_arguments *arguments) {
    bool has_base_range = zp_range_is_given(arguments, ZP_BASE_RANGE_OPTIONS);
    if (arguments->operand_count < 2 && !has_base_range)
        return zp_say_misused(
            "diff needs two profiles, or one with --base-from or --base-to; usage: zprof diff %s",
            arguments->command->synopsis);
    zp_report_options options = {0};
    int status = zp_report_options_from(arguments, &options);
    const char *output = zp_arguments_text(arguments, ZP_OPTION_OUTPUT);
    for (size_t i = 0; i < arguments->operand_count && status == ZP_EXIT_DONE; i++)
        status = zp_profile_protect(arguments->operands[i], output);
    zp_suppressions suppressions = {0};
    if (status == ZP_EXIT_DONE) status = zp_suppressions_from(arguments, &suppressions);
    if (status != ZP_EXIT_DONE) return status;

    ecoprof *before =
        open_side(arguments->operands[0], arguments,
                  has_base_range ? ZP_BASE_RANGE_OPTIONS : ZP_RANGE_OPTIONS, &suppressions);
    ecoprof *after = before ? open_side(arguments->operands[arguments->operand_count - 1],
                                        arguments, ZP_RANGE_OPTIONS, &suppressions)
                            : NULL;
    zp_strings_free(&suppressions);
    status = after ? compare(before, after, arguments, &options) : ZP_EXIT_FAILED;
    ecoprof_free(after);
    ecoprof_free(before);
    return status;
}

const zp_command zp_command_diff = {
    .name = "diff",
    .synopsis = "[OPTIONS] BEFORE AFTER",
    .summary = "show what changed between two profiles",
    .description =
        "Compares two runs by function and by line, in time, counts and bytes. The program may "
        "have\n"
        "been edited, rebuilt and renamed in between. --folded gives both counts of each stack.\n",
    .examples =
        (const zp_example[]){
            {"zprof diff old.ecoprof new.ecoprof", "what grew and what shrank"},
            {"zprof diff a.ecoprof b.ecoprof --flamegraph allocs -o d.svg", "in red and blue"},
            {"zprof diff app.ecoprof --base-to 10s --from -10s", "two ranges of one run"},
            {0}},
    .groups = ZP_IN(RANGE) | ZP_IN(DIFF) | ZP_IN(FILTER) | ZP_IN(OUTPUT),
    .least_operands = 1,
    .most_operands = 2,
    .run = diff,
};

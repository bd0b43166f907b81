/* The top of every report: which profile this is, and the facts of its run. */
#include <stdlib.h>

#include "analysis/checks/warnings.h"
#include "analysis/combine/merge.h"
#include "containers/strings.h"
#include "output/figures.h"
#include "report/section.h"
#include "terminal/text.h"

#define PROGRAM_WIDTH 32

static const char *const clock_names[] = {
    [ECOPROF_CLOCK_NONE] = NULL, [ECOPROF_CLOCK_TIMER] = "timer", [ECOPROF_CLOCK_PERF] = "perf"};

/* A profile without sampling, or read while it ran, may know less than its samples add up to. */
static int64_t cpu_ns(const zp_report *report) {
    int64_t sampled = zp_total(report->selection, ZP_METRIC_CPU);
    int64_t whole = (int64_t)report->profile->run.cpu_ns;
    return zp_filters_narrow(&report->options->filters) || sampled > whole ? sampled : whole;
}

static char *printable_end(const char *text, size_t width) {
    char *printable = zp_text_printable(text), *end = zp_text_keep_end(printable, width);
    free(printable);
    return end;
}

static void print_title(const zp_report *report, zp_page *page) {
    const char *chip = page->style.is_terminal ? " PROFILE " : "[profile]";
    char *path = printable_end(report->path, page->style.width - zp_text_width(chip) - 1);
    zp_page_paragraph(page, ZP_INK_CHIP, chip, " %s", path);
    free(path);
}

/* The shell that ran the program, if that is a script; or NULL. */
static const char *shell_of_script(const ecoprof *profile) {
    static const char *const shells[] = {"bash", "dash", "zsh", "ksh", "mksh"};
    const char *program = ecoprof_text(profile, profile->run.program);
    for (size_t id = 1; id < profile->modules.count && strcmp(program, "sh") != 0; id++) {
        const char *binary = zp_base_name(ecoprof_text(profile, profile->modules.items[id].path));
        for (size_t i = 0; i < ZP_COUNT_OF(shells); i++)
            if (strcmp(binary, shells[i]) == 0 && strcmp(program, binary) != 0) return shells[i];
    }
    return NULL;
}

/* A wrapper script, such as libtool's, has the name of the program that it starts. So this comes
 * before the tables, which would be taken for that program's. */
static void print_script_note(const ecoprof *profile, zp_page *page) {
    const char *shell = shell_of_script(profile);
    if (!shell || ecoprof_find_fact(profile, ZP_FACT_PROCESSES)) return;
    zp_page_paragraph(page, ZP_INK_WARNING, "This is a script,",
                      " and all below is %s's own work. To profile the programs that it starts, "
                      "use `zprof run --children`.",
                      shell);
}

static void print(const zp_report *report, zp_page *page) {
    const ecoprof *profile = report->profile;
    print_title(report, page);
    size_t threads = 0;
    for (size_t id = 1; id < profile->threads.count; id++)
        threads += profile->threads.items[id].thread_count;

    char *program = printable_end(ecoprof_text(profile, profile->run.program), PROGRAM_WIDTH);
    char *ending = zp_describe_ending(&profile->run);
    zp_figure on_threads = threads > 1 ? zp_counted((int64_t)threads, "thread") : (zp_figure){""};
    const int64_t *processes = ecoprof_find_fact(profile, ZP_FACT_PROCESSES);
    char merged[96] = "";
    if (processes && *processes > 1)
        snprintf(merged, sizeof merged, "%s processes, the longest ", zp_count(*processes).text);
    /* Nobody saw such a run end, and it may have been idle for long before that. */
    bool is_unknown = profile->run.ending == ECOPROF_ENDING_UNKNOWN;
    char *elapsed = is_unknown && !profile->run.wall_ns
                        ? zp_format("elapsed time unknown")
                        : zp_format("%s%s elapsed", is_unknown ? "at least " : "",
                                    zp_duration((int64_t)profile->run.wall_ns).text);
    zp_page_paragraph(page, ZP_INK_PLAIN, "", "%s: %s%s, %s CPU%s%s%s, %s", program, merged,
                      elapsed, zp_duration(cpu_ns(report)).text,
                      zp_filters_narrow(&report->options->filters) ? " after filters" : "",
                      threads > 1 ? ", " : "", on_threads.text, ending);
    print_script_note(profile, page);
    free(elapsed);
    free(ending);
    free(program);
}

static void describe(const zp_report *report, json_object *root) {
    const ecoprof *profile = report->profile;
    const ecoprof_run *run = &profile->run;
    char *ending = zp_describe_ending(run);
    zp_json_set_text(root, "program", ecoprof_text(profile, run->program));
    zp_json_set_number(root, "pid", run->pid);
    json_object_object_add(root, "complete", json_object_new_boolean(run->complete));
    zp_json_set_text(root, "ending", ending);
    zp_json_set_text(root, "clock", clock_names[run->clock]);
    zp_json_set_text(root, "time",
                     zp_selection_shows_elapsed(report->selection) ? "elapsed" : "cpu");
    zp_json_set_number(root, "samples", zp_total(report->selection, ZP_METRIC_SAMPLES));
    zp_json_set_number(root, "cpu_us", cpu_ns(report) / 1000);
    zp_json_set_number(root, "wall_us", (int64_t)(run->wall_ns / 1000));
    free(ending);
}

const zp_section zp_section_run = {ZP_IN_EVERY_VIEW, print, ZP_IN_EVERY_VIEW, describe};

/* zprof run: build if need be, start the program under the agent, wait, write the profile, report.
 * The program keeps stdout, so a report for people goes to stderr; one for programs (JSON, an
 * export) goes to stdout or to --output. */
#include "commands/record/run.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "abi/launch.h"
#include "abi/trace_settings.h"
#include "actions/leak_arguments.h"
#include "actions/range_arguments.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "driver/collect.h"
#include "driver/destination.h"
#include "driver/files.h"
#include "driver/launch.h"
#include "driver/process.h"
#include "driver/series.h"
#include "driver/workers.h"
#include "files/spare.h"
#include "output/report_file.h"
#include "system/clocks.h"
#include "views/views.h"

typedef struct {
    const zp_arguments *arguments;
    zp_run_defaults defaults;
    zp_report_options report;
    zp_suppressions suppressions;
    bool is_for_programs;       /* the report is JSON or an export */
    const char *report_output;  /* NULL for a standard stream */
    const char *profile_output; /* NULL for the subject's default */
    bool is_quiet;
    long run_count;
} run_plan;

/* A flag may also be set as for a program that is started directly. */
static bool is_on(const zp_arguments *arguments, zp_option_id id) {
    char *variable = zp_format(ZP_PUBLIC_PREFIX "%s", zp_options[id].variable);
    const char *value = zp_variable(variable);
    free(variable);
    return zp_arguments_has(arguments, id) || (value && strcmp(value, "0") != 0);
}

static void plan_outputs(run_plan *plan) {
    const char *output = zp_arguments_text(plan->arguments, ZP_OPTION_OUTPUT);
    if (!output) output = zp_variable(ZP_PUBLIC_PREFIX "OUTPUT");
    bool is_export = zp_arguments_first_in(plan->arguments, ZP_IN(EXPORT));
    if (output && zp_ends_with(output, ".json") && !is_export) plan->report.json = true;
    plan->is_for_programs = plan->report.json || is_export;
    if (output && plan->is_for_programs && !zp_ends_with(output, ECOPROF_SUFFIX))
        plan->report_output = output;
    else
        plan->profile_output = output;
}

/* The list that the agent will trace, or NULL. Whatever needs a timeline implies one. */
static const char *trace_list(const run_plan *plan) {
    const char *list = zp_arguments_text(plan->arguments, ZP_OPTION_TRACE);
    if (!list) list = zp_variable(ZP_PUBLIC_PREFIX "TRACE");
    bool is_implied = plan->report.view == ZP_VIEW_TIMELINE ||
                      plan->report.view == ZP_VIEW_CHROME_TRACE ||
                      zp_arguments_has(plan->arguments, ZP_OPTION_TIMESTAMPS) ||
                      zp_arguments_has(plan->arguments, ZP_OPTION_TRACE_LIMIT);
    return !list && is_implied ? "all" : list;
}

static bool traces_calls(const run_plan *plan) {
    return trace_list(plan) && zp_trace_parse_list(trace_list(plan)) & 1u << ZP_TRACE_CALL;
}

static zp_words agent_settings(const run_plan *plan, const char *output) {
    zp_words settings = {0};
    zp_words_add_format(&settings, "OUTPUT=%s", output);
    for (zp_option_id id = 0; id < ZP_OPTION_COUNT; id++) {
        const char *value =
            id == ZP_OPTION_TRACE ? trace_list(plan) : zp_arguments_text(plan->arguments, id);
        if (value && zp_options[id].variable)
            zp_words_add_format(&settings, "%s=%s", zp_options[id].variable, value);
    }
    if (zp_arguments_has(plan->arguments, ZP_OPTION_SAMPLE_BYTES) &&
        !zp_arguments_has(plan->arguments, ZP_OPTION_LIGHT))
        ZP_WORDS_ADD(&settings, "LIGHT=1");
    for (const char *const *usual = plan->defaults.settings; usual && *usual; usual++) {
        bool is_overridden = false;
        for (size_t i = 0; i < settings.count; i++)
            is_overridden |= strncmp(settings.items[i], *usual, strcspn(*usual, "=") + 1) == 0;
        if (!is_overridden) ZP_WORDS_ADD(&settings, *usual);
    }
    return settings;
}

static bool save_report(const run_plan *plan, const ecoprof *profile, const char *path,
                        ecoprof_error *error) {
    char *output = zp_destination_expand(plan->report_output, (pid_t)profile->run.pid);
    bool is_saved = zp_report_save(profile, path, &plan->report, output, error);
    if (is_saved && !plan->is_quiet) zp_say("wrote %s, from the profile %s", output, path);
    free(output);
    return is_saved;
}

static bool report(const run_plan *plan, const ecoprof *profile, const char *path,
                   ecoprof_error *error) {
    if (plan->report_output) return save_report(plan, profile, path, error);
    if (plan->is_for_programs) return zp_report_print(profile, path, &plan->report, stdout, error);
    if (plan->is_quiet) return true;
    /* A run that ended with no snapshot still has a summary, whose warnings say why. */
    zp_report_options options = plan->report;
    if (options.view == ZP_VIEW_HEAP && !profile->snapshots.count && !options.snapshot &&
        !(zp_range_is_given(plan->arguments, ZP_RANGE_OPTIONS) && profile->peak_snapshot.graph))
        options.view = ZP_VIEW_SUMMARY;
    /* A stderr that is closed or full is no reason to change the program's status. */
    if (!zp_report_print(profile, path, &options, stderr, error)) return ferror(stderr);
    if (profile->run.ending == ECOPROF_ENDING_EXEC && !is_on(plan->arguments, ZP_OPTION_CHILDREN) &&
        plan->arguments->command->role_of)
        zp_say("%s went on to execute another program; if that wrote no profile, add --children",
               ecoprof_text(profile, profile->run.program));
    return true;
}

/* The file keeps the whole run. */
static bool report_range(const run_plan *plan, ecoprof *profile, const char *path,
                         ecoprof_error *error) {
    ecoprof_error cause;
    if (!zp_range_apply_for_report(plan->arguments, &plan->report, profile, &cause))
        return ecoprof_fail(error, "%s; `zprof view %s` has the whole run", cause.message, path);
    return report(plan, profile, path, error);
}

/* A server is reported together with its workers. */
static bool report_run(const run_plan *plan, const zp_ended_run *run, ecoprof *profile,
                       ecoprof_error *error) {
    bool has_any_name = is_on(plan->arguments, ZP_OPTION_CHILDREN) ||
                        (plan->profile_output && strstr(zp_base_name(plan->profile_output), "%p"));
    zp_merge *merge =
        plan->defaults.is_server ? zp_workers_merge(run, profile, has_any_name) : NULL;
    if (!merge) return report_range(plan, profile, zp_destination_shown(run->output), error);
    const ecoprof *sum = zp_merge_finish(merge);
    char *output = zp_workers_output(run);
    bool is_reported = zp_file_may_become_profile(output, error) &&
                       ecoprof_write(sum, output, error) &&
                       report(plan, sum, zp_destination_shown(output), error);
    if (is_reported && zp_range_is_given(plan->arguments, ZP_RANGE_OPTIONS))
        zp_say("this is the whole run, since a sum of processes has no history; give --from and "
               "--to to `zprof view` with one process's profile");
    free(output);
    zp_merge_free(merge);
    return is_reported;
}

static bool wants_plain_summary(const run_plan *plan) {
    return plan->report.view == ZP_VIEW_SUMMARY && !plan->is_for_programs &&
           !zp_arguments_first_in(plan->arguments, ZP_IN(FILTER) | ZP_IN(RANGE));
}

static bool is_switched_off(void) {
    const char *mode = zp_variable("ZPROF");
    return mode && strcmp(mode, "off") == 0;
}

static bool collect_and_report(const run_plan *plan, const zp_ended_run *run,
                               ecoprof_error *error) {
    bool is_summarized;
    ecoprof *profile = zp_collect_program(run, &is_summarized, error);
    if (profile) zp_leaks_settle(profile, &plan->suppressions, plan->report.snapshot);
    bool is_reported = (is_summarized && wants_plain_summary(plan)) ||
                       (profile && report_run(plan, run, profile, error));
    if (profile) ecoprof_free(profile);
    zp_collect_descendants(run, plan->is_quiet);
    return is_reported;
}

typedef struct {
    const run_plan *plan;
    const zp_executable *executable;
    char *const *words;
    const char *output;
} program_start;

static bool run_once(const void *context, zp_ended_run *run, ecoprof_error *error) {
    const program_start *start = context;
    const run_plan *plan = start->plan;
    *run = (zp_ended_run){
        .start_unix_ns = (uint64_t)zp_time_ns(CLOCK_REALTIME),
        .writer = {.has_wait_status = true,
                   .executable_fd = start->executable->fd,
                   .omit_source = is_on(plan->arguments, ZP_OPTION_NO_SOURCE)},
    };
    zp_words settings = agent_settings(plan, start->output);
    run->pid = zp_launch(start->executable, start->words, &settings, error);
    zp_strings_free(&settings);
    if (run->pid < 0) return false;

    run->writer.wait_status =
        plan->defaults.is_server ? zp_process_wait_for_server(run->pid) : zp_process_wait(run->pid);
    run->output = zp_destination_expand(start->output, run->pid);
    return true;
}

static bool repeat_and_report(const program_start *start, int *wait_status, ecoprof_error *error) {
    const run_plan *plan = start->plan;
    zp_series_plan series = {plan->run_count, run_once, start, plan->is_quiet};
    zp_ended_run run;
    ecoprof *profile = zp_run_series(&series, &run, wait_status, error);
    if (profile) zp_leaks_settle(profile, &plan->suppressions, plan->report.snapshot);
    bool is_reported = profile && report_run(plan, &run, profile, error);
    if (profile) ecoprof_free(profile);
    free((char *)run.output);
    return is_reported;
}

/* Leaves `*wait_status` alone if the program never started. */
static bool profile_executable(const run_plan *plan, const zp_executable *executable,
                               char *const *words, const char *output, int *wait_status,
                               ecoprof_error *error) {
    program_start start = {plan, executable, words, output};
    if (plan->run_count > 1 && !is_switched_off())
        return repeat_and_report(&start, wait_status, error);
    zp_ended_run run;
    if (!run_once(&start, &run, error)) return false;
    *wait_status = run.writer.wait_status;
    bool is_reported = is_switched_off() || collect_and_report(plan, &run, error);
    free((char *)run.output);
    return is_reported;
}

static bool profile_subject(const run_plan *plan, const zp_subject *subject, int *wait_status,
                            ecoprof_error *error) {
    const char *output = plan->profile_output ? plan->profile_output : subject->default_output;
    char *absolute = zp_destination_absolute(output);
    zp_executable executable;
    bool is_reported =
        zp_executable_open(&executable, subject->words.items[0], error) &&
        zp_executable_follow_loader(&executable, subject->words.items, error) &&
        (plan->profile_output || zp_destination_check_profile(output, error)) &&
        profile_executable(plan, &executable, subject->words.items, absolute, wait_status, error);
    zp_executable_close(&executable);
    free(absolute);
    return is_reported;
}

static bool check_outputs(const run_plan *plan, ecoprof_error *error) {
    const char *output = plan->report_output ? plan->report_output : plan->profile_output;
    if (!output) return true;
    bool is_fit =
        plan->report_output
            ? zp_destination_check(output, error) &&
                  zp_file_may_become_report(output, plan->report.view == ZP_VIEW_FOLDED, error)
            : zp_destination_check_profile(output, error);
    return is_fit && zp_destination_spares(output, plan->arguments->program_words, error);
}

/* A snapshot needs every block, and light mode knows only a sample of them. */
static int check_light(const run_plan *plan) {
    const zp_arguments *arguments = plan->arguments;
    zp_option_id light =
        zp_arguments_has(arguments, ZP_OPTION_LIGHT) ? ZP_OPTION_LIGHT : ZP_OPTION_SAMPLE_BYTES;
    bool takes_snapshots = plan->report.view == ZP_VIEW_HEAP ||
                           plan->report.view == ZP_VIEW_HEAPSNAPSHOT ||
                           zp_arguments_has(arguments, ZP_OPTION_HEAP) ||
                           zp_arguments_has(arguments, ZP_OPTION_SNAPSHOT_SIGNAL);
    if (!takes_snapshots || !zp_arguments_has(arguments, light)) return ZP_EXIT_DONE;
    return zp_say_misused("heap snapshots and leak checks need every block, and %s samples them; "
                          "leave out %s",
                          zp_options[light].name, zp_options[light].name);
}

static int plan_repeats(run_plan *plan) {
    if (!(plan->arguments->command->groups & ZP_IN(REPEAT))) return ZP_EXIT_DONE;
    const char *text = zp_arguments_text(plan->arguments, ZP_OPTION_REPEAT);
    if (!text) text = zp_variable(ZP_PUBLIC_PREFIX "REPEAT");
    if (!text) return ZP_EXIT_DONE;
    char *rest;
    plan->run_count = strtol(text, &rest, 10);
    if (!*rest && plan->run_count >= 1 && plan->run_count <= ZP_MOST_REPEATS) return ZP_EXIT_DONE;
    return zp_say_misused(ZP_PUBLIC_PREFIX "REPEAT takes a whole number from 1 to %d, not '%s'",
                          ZP_MOST_REPEATS, text);
}

static int make_plan(run_plan *plan, const zp_arguments *arguments, zp_run_defaults defaults) {
    *plan = (run_plan){.arguments = arguments,
                       .defaults = defaults,
                       .report.view = defaults.view,
                       .is_quiet = is_on(arguments, ZP_OPTION_QUIET)};
    int status = zp_report_options_from(arguments, &plan->report);
    if (status == ZP_EXIT_DONE) status = check_light(plan);
    if (status == ZP_EXIT_DONE) status = plan_repeats(plan);
    if (status != ZP_EXIT_DONE) return status;
    plan_outputs(plan);
    ecoprof_error error;
    if (!check_outputs(plan, &error)) return zp_say_failed("%s", error.message);
    return zp_suppressions_from(arguments, &plan->suppressions);
}

int zp_run_in_process(const zp_arguments *arguments, pid_t pid, const char *default_output,
                      zp_recorder *record) {
    run_plan plan;
    int status = make_plan(&plan, arguments, (zp_run_defaults){.view = ZP_VIEW_SUMMARY});
    if (status != ZP_EXIT_DONE) return status;
    char *pattern = zp_destination_absolute(plan.profile_output ?: default_output);
    char *output = zp_destination_expand(pattern, pid);
    zp_words settings = agent_settings(&plan, output);
    zp_run_order order = {arguments, pid,           output,
                          &settings, plan.is_quiet, is_on(arguments, ZP_OPTION_NO_SOURCE)};
    ecoprof_error error;
    ecoprof *profile = zp_destination_check_profile(output, &error) ? record(&order, &error) : NULL;
    if (profile) zp_leaks_settle(profile, &plan.suppressions, plan.report.snapshot);
    if (!profile || !report_range(&plan, profile, zp_destination_shown(output), &error))
        status = zp_say_failed("%s", error.message);
    if (profile) ecoprof_free(profile);
    zp_strings_free(&settings);
    zp_strings_free(&plan.suppressions);
    free(output);
    free(pattern);
    return status;
}

int zp_run_program(const zp_arguments *arguments, zp_run_defaults defaults) {
    run_plan plan;
    ecoprof_error error;
    if (!zp_subject_check(arguments, &error)) return zp_say_misused("%s", error.message);
    int status = make_plan(&plan, arguments, defaults);
    if (status != ZP_EXIT_DONE) return status;

    zp_subject subject;
    int wait_status = 0;
    if (!zp_subject_prepare(&subject, arguments, traces_calls(&plan), &error) ||
        !profile_subject(&plan, &subject, &wait_status, &error))
        status = zp_say_failed("%s", error.message);
    zp_subject_free(&subject);
    zp_strings_free(&plan.suppressions);
    if (defaults.is_server && zp_process_was_stopped(wait_status)) return status;
    return wait_status != 0 ? zp_process_end_like(wait_status) : status;
}

static int run(const zp_arguments *arguments) {
    return zp_run_program(arguments, (zp_run_defaults){.view = ZP_VIEW_SUMMARY});
}

const zp_command zp_command_run = {
    .name = "run",
    .summary = "profile a program, source files or a CMake project",
    .description =
        "Runs a program, writes PROGRAM.ecoprof and prints a summary to stderr. The program's\n"
        "input, output, signals and exit status stay its own, and every word after its name is "
        "its\n"
        "argument. Sources are first built at -O2, with any -I, -D, -l or like flags that you "
        "give.\n"
        "--output names the profile (%p is the pid); a .json name gets the JSON report instead.\n",
    .examples =
        (const zp_example[]){
            {"zprof run ./server --port 8080", "profile a program without rebuilding it"},
            {"zprof run app.c util.c -lz -- input.txt",
             "build two files, and run with an argument"},
            {"zprof run . --target bench", "build and run one executable of a CMake project"},
            {"zprof run --repeat 10 -o old.ecoprof ./app", "ten runs, to compare with zprof diff"},
            {"zprof run --children ./test.sh", "profile every program that a script starts"},
            {0},
        },
    ZP_RUNS_PROGRAM,
    .run = run,
};

/* zprof check: fails when a profile is over a budget, or cannot show that it is not. */
#include <stdlib.h>

#include "actions/leak_arguments.h"
#include "actions/open_profile.h"
#include "actions/range_arguments.h"
#include "actions/report_arguments.h"
#include "analysis/checks/warnings.h"
#include "cli/arguments.h"
#include "cli/messages.h"
#include "containers/strings.h"
#include "report/verdict.h"
#include "terminal/progress.h"

/* `budgets` has room for one for each option. */
static int take_budgets(const zp_arguments *arguments, zp_budget *budgets, size_t *count) {
    bool has_base = zp_arguments_has(arguments, ZP_OPTION_BASE), uses_base = false;
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (arguments->options[i].id != ZP_OPTION_MAX) continue;
        zp_budget *budget = &budgets[(*count)++];
        ecoprof_error error;
        if (!zp_budget_parse(arguments->options[i].value, budget, &error))
            return zp_say_misused("%s", error.message);
        uses_base |= budget->kind != ZP_BUDGET_TOTAL;
        if (uses_base && !has_base)
            return zp_say_misused("--max %s limits growth; name the earlier profile with --base",
                                  budget->text);
    }
    if (*count == 0)
        return zp_say_misused("there is no budget to check; give one, as in '--max allocs=1000'");
    if (has_base && !uses_base)
        zp_say("no budget compares with --base; to limit growth, write N%% or +N");
    return ZP_EXIT_DONE;
}

/* A run that stopped half way would pass any budget. One that is still going is what it is. */
static ecoprof *open_whole_run(const char *path) {
    zp_progress_show("reading %s", path);
    ecoprof *profile = zp_profile_open(path);
    if (!profile || profile->run.complete || profile->run.ending == ECOPROF_ENDING_RUNNING)
        return profile;
    char *ending = zp_describe_ending(&profile->run);
    zp_say("%s cannot be checked, as its run was cut short (%s); check a run that finished", path,
           ending);
    free(ending);
    ecoprof_free(profile);
    return NULL;
}

static ecoprof *open_range(const char *path, const zp_arguments *arguments,
                           const zp_suppressions *suppressions) {
    ecoprof *profile = zp_range_apply(arguments, ZP_RANGE_OPTIONS, open_whole_run(path));
    if (profile) zp_leaks_settle(profile, suppressions, NULL);
    return profile;
}

static void say_doubts(const zp_audit *audit) {
    zp_range_say(audit->profile);
    const ecoprof *profile = audit->diff ? audit->diff->joint : audit->profile;
    char *miss = zp_filters_miss(profile, &audit->options->filters);
    if (miss) zp_say("warning: %s", miss);
    free(miss);
    for (size_t id = 1; id < profile->warnings.count; id++)
        zp_say("warning: %s", ecoprof_text(profile, profile->warnings.items[id].text));
}

static int judge(const zp_audit *audit) {
    ecoprof_error error;
    for (size_t i = 0; i < audit->budget_count; i++) {
        const zp_budget *budget = &audit->budgets[i];
        if (zp_metric_is_zero_if_absent(budget->metric)) continue;
        if (!zp_metric_require(audit->profile, budget->metric, &error) ||
            (budget->kind != ZP_BUDGET_TOTAL &&
             !zp_diff_require(audit->diff, budget->metric, &error)))
            return zp_say_failed("%s", error.message);
    }
    zp_failures failures = zp_verdict_print(audit, stdout);
    fflush(stdout);
    say_doubts(audit);
    if (failures.over_count)
        return zp_say_failed("over budget in %zu of %zu", failures.over_count, audit->budget_count);
    if (!failures.unsure_count) return ZP_EXIT_DONE;
    return zp_say_failed("light mode's estimates cannot settle %zu of %zu budgets; run the program "
                         "without --light, or lower --sample-bytes",
                         failures.unsure_count, audit->budget_count);
}

static int judge_against(const char *base_path, const zp_arguments *arguments,
                         const zp_suppressions *suppressions, zp_audit audit) {
    ecoprof *base = open_range(base_path, arguments, suppressions);
    if (!base) return ZP_EXIT_FAILED;
    ecoprof_error error;
    zp_progress_show("comparing");
    zp_diff *diff = zp_diff_create(base, audit.profile, &error);
    audit.diff = diff;
    int status = diff ? judge(&audit) : zp_say_failed("%s", error.message);
    zp_diff_free(diff);
    ecoprof_free(base);
    return status;
}

static int check(const zp_arguments *arguments) {
    zp_report_options options = {0};
    zp_budget *budgets = zp_allocate(arguments->option_count, sizeof *budgets);
    zp_audit audit = {.budgets = budgets, .options = &options};
    int status = zp_report_options_from(arguments, &options);
    if (status == ZP_EXIT_DONE) status = take_budgets(arguments, budgets, &audit.budget_count);
    zp_suppressions suppressions = {0};
    if (status == ZP_EXIT_DONE) status = zp_suppressions_from(arguments, &suppressions);
    if (status == ZP_EXIT_DONE) {
        const char *base_path = zp_arguments_text(arguments, ZP_OPTION_BASE);
        ecoprof *profile = open_range(arguments->operands[0], arguments, &suppressions);
        audit.profile = profile;
        status = !profile    ? ZP_EXIT_FAILED
                 : base_path ? judge_against(base_path, arguments, &suppressions, audit)
                             : judge(&audit);
        ecoprof_free(profile);
        zp_strings_free(&suppressions);
    }
    free(budgets);
    return status;
}

const zp_command zp_command_check = {
    .name = "check",
    .synopsis = "FILE [--base OLD] --max METRIC=N[%]...",
    .summary = "fail when a profile is over a budget",
    .description = "Exits with 1 if a total is over its budget, and names the lines to blame. N "
                   "may have a unit,\n"
                   "as in 64MB or 250ms. N% and +N limit the growth since the base. Counts and "
                   "bytes are exact,\n"
                   "so a program that does the same work gets the same verdict. With --light, only "
                   "totals are.\n",
    .examples =
        (const zp_example[]){
            {"zprof check app.ecoprof --max leaked-blocks=0", "no leaks (run with --heap)"},
            {"zprof check app.ecoprof --base main.ecoprof --max allocs=5%", "at most 5% more"},
            {"zprof check app.ecoprof --focus render --max allocs=0", "none under render"},
            {"zprof check app.ecoprof --from 2s --max allocs=0", "none after the warm-up"},
            {0}},
    .groups = ZP_IN(CHECK) | ZP_IN(RANGE) | ZP_IN(FILTER),
    .least_operands = 1,
    .most_operands = 1,
    .run = check,
};

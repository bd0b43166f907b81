/* zprof attach: `zprof run` for a process that is running already. */
#include <signal.h>
#include <stdlib.h>
#include <zprof_attach.h>

#include "abi/launch.h"
#include "actions/live_arguments.h"
#include "cli/messages.h"
#include "commands/record/run.h"
#include "driver/destination.h"
#include "driver/files.h"
#include "live/clock.h"

#define DEFAULT_HZ 1000

/* What zprof would otherwise die of, or be stopped by while it has a thread stopped. */
static sigset_t block_signals(void) {
    sigset_t endings, others;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    others = endings;
    sigaddset(&others, SIGCHLD);
    sigaddset(&others, SIGTSTP);
    sigaddset(&others, SIGPIPE);
    sigprocmask(SIG_BLOCK, &others, NULL);
    return endings;
}

static void wait_for_end(zp_attachment *attachment, int64_t duration_ns, const sigset_t *endings) {
    int64_t end_ns = duration_ns ? zp_now_ns() + duration_ns : INT64_MAX;
    for (int64_t left_ns; (left_ns = end_ns - zp_now_ns()) > 0 && zp_attachment_tend(attachment);) {
        const int64_t pause_ns = ZP_ATTACHMENT_TEND_MS * INT64_C(1000000);
        struct timespec pause = {.tv_nsec = left_ns < pause_ns ? left_ns : pause_ns};
        if (sigtimedwait(endings, NULL, &pause) > 0) return;
    }
}

static void announce(const zp_attachment_facts *facts, const zp_run_order *order) {
    const char *duration = zp_arguments_text(order->arguments, ZP_OPTION_FOR);
    if (facts->time_only_reason[0])
        zp_say("%s. Until then, only time is recorded", facts->time_only_reason);
    if (facts->left_recording[0])
        zp_say("an earlier attachment was cut short; `zprof finish %s` makes its profile",
               facts->left_recording);
    if (!order->is_quiet)
        zp_say("attached to process %d%s%s; Ctrl+C ends the profile, and the process runs on",
               facts->target.pid, duration ? " for " : "", duration ?: "");
}

static void take_last_snapshot(const zp_attachment_facts *facts) {
    ecoprof_error error;
    zp_order order = {.kind = ZP_ORDER_SNAPSHOT, .title = "detach"};
    if (!facts->is_time_only && zp_target_state_of(&facts->target) != ZP_TARGET_HAS_ENDED &&
        !zp_target_send(&facts->target, &order, &error))
        zp_say("%s", error.message);
}

/* The process does not inherit zprof's environment, so the variables go to it as settings. */
static const char *setting_of(const zp_words *settings, zp_option_id id) {
    char *prefix = zp_format("%s=", zp_options[id].variable);
    const char *value = NULL;
    for (size_t i = 0; i < settings->count && !value; i++)
        if (zp_starts_with(settings->items[i], prefix)) value = settings->items[i] + strlen(prefix);
    free(prefix);
    return value;
}

static ecoprof *record(const zp_run_order *order, ecoprof_error *error) {
    for (char **entry = environ; *entry; entry++)
        if (zp_starts_with(*entry, ZP_PUBLIC_PREFIX) && !strstr(*entry, "_SIGNAL="))
            ZP_WORDS_ADD(order->settings, *entry + strlen(ZP_PUBLIC_PREFIX));
    const char *hz = setting_of(order->settings, ZP_OPTION_HZ);
    char *agent = zp_installed_require(ZP_AGENT_FILE, error);
    zp_attach_options options = {
        .pid = order->pid,
        .agent = agent,
        .output = order->output,
        .settings = (const char *const *)order->settings->items,
        .is_time_only = zp_arguments_has(order->arguments, ZP_OPTION_TIME_ONLY),
        .hz = hz ? (unsigned)strtoul(hz, NULL, 10) : DEFAULT_HZ,
    };
    sigset_t endings = block_signals();
    zp_attachment *attachment = agent ? zp_attach(&options, error) : NULL;
    free(agent);
    if (!attachment) return NULL;

    const zp_attachment_facts *facts = zp_attachment_describe(attachment);
    announce(facts, order);
    int64_t duration_ns = 0;
    zp_duration_from(order->arguments, ZP_OPTION_FOR, &duration_ns);
    wait_for_end(attachment, duration_ns, &endings);
    if (setting_of(order->settings, ZP_OPTION_HEAP)) take_last_snapshot(facts);
    if (!zp_attachment_detach(attachment, error))
        zp_say("the recording has ended, but idle hooks remain until the next attach: %s",
               error->message);
    return zp_attachment_finish(attachment, order->omits_source, error);
}

static int refuse_options(const zp_arguments *arguments) {
    static const struct {
        zp_option_id id;
        const char *advice;
    } unfit[] = {
        {ZP_OPTION_CHILDREN, "attach to each child by its own pid"},
        {ZP_OPTION_SNAPSHOT_SIGNAL, "use `zprof snapshot PID`"},
        {ZP_OPTION_DEBUG_SIGNAL, "use `zprof ui --pid PID`"},
    };
    for (size_t i = 0; i < ZP_COUNT_OF(unfit); i++)
        if (zp_arguments_has(arguments, unfit[i].id))
            return zp_say_misused("%s would change the process for good; %s",
                                  zp_options[unfit[i].id].name, unfit[i].advice);
    return zp_duration_from(arguments, ZP_OPTION_FOR, &(int64_t){0});
}

static int run(const zp_arguments *arguments) {
    const char *word = arguments->operands[0];
    if (!zp_word_is_pid(word))
        return zp_say_misused("'%s' is not a pid; find one with `pgrep NAME`", word);
    int status = refuse_options(arguments);
    if (status != ZP_EXIT_DONE) return status;
    pid_t pid = (pid_t)strtol(word, NULL, 10);
    ecoprof_error error;
    char *program = zp_attach_program_name(pid, &error);
    if (!program) return zp_say_failed("%s", error.message);
    char *default_output = zp_format("%s" ECOPROF_SUFFIX, program);
    status = zp_run_in_process(arguments, pid, default_output, record);
    free(default_output);
    free(program);
    return status;
}

const zp_command zp_command_attach = {
    .name = "attach",
    .synopsis = "[OPTIONS] PID",
    .summary = "profile a process that is already running",
    .description =
        "Records the time of every thread and each allocation from now on, until Ctrl+C, --for or\n"
        "the process's end. It then writes PROGRAM.ecoprof and prints a summary to stderr, and "
        "the\n"
        "process runs on. Meanwhile top, snapshot, console, view --pid and ui --pid work on it.\n",
    .examples =
        (const zp_example[]){
            {"zprof attach 4321", "profile it until Ctrl+C"},
            {"zprof attach 4321 --for 30s --allocations", "see what grows in half a minute"},
            {0},
        },
    .groups = ZP_IN(ATTACH) | ZP_IN(RECORD) | ZP_REPORT_GROUPS,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};

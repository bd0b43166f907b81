/* zprof doctor: one line for each check, and under it how to mend what is wrong. */
#include <stdio.h>

#include "cli/messages.h"
#include "commands/table.h"
#include "containers/array.h"
#include "doctor/checks.h"
#include "driver/process.h"

static const struct {
    const char *subject;
    zp_finding (*check)(void);
} checks[] = {
    {"compiler", zp_check_compiler},
    {"trial run", zp_check_trial_run},
    {"perf events", zp_check_perf_events},
    {"CPU timer", zp_check_cpu_timer},
    {"glibc", zp_check_glibc},
    {"kernel", zp_check_kernel},
    {"libdwarf", zp_check_dwarf_reader},
    {"debug symbols", zp_check_libc_symbols},
    {"this folder", zp_check_folder},
    {"limits", zp_check_limits},
};

static int doctor(const zp_arguments *arguments) {
    static const char *const labels[] = {
        [ZP_HEALTH_GOOD] = "ok", [ZP_HEALTH_LIMITED] = "limited", [ZP_HEALTH_BROKEN] = "BROKEN"};
    (void)arguments;
    bool is_broken = false;
    for (size_t i = 0; i < ZP_COUNT_OF(checks); i++) {
        zp_finding finding = checks[i].check();
        zp_process_release_signals();
        zp_message_disarm(finding.text);
        printf("%-8s %-14s %s\n", labels[finding.health], checks[i].subject, finding.text);
        if (finding.remedy) printf("%-8s %-14s to mend: %s\n", "", "", finding.remedy);
        is_broken |= finding.health == ZP_HEALTH_BROKEN;
    }
    return is_broken ? ZP_EXIT_FAILED : ZP_EXIT_DONE;
}

const zp_command zp_command_doctor = {
    .name = "doctor",
    .synopsis = "",
    .summary = "say what works on this machine, and how to mend the rest",
    .description =
        "Builds and profiles a small program, and tries the clocks, the kernel and this folder.\n"
        "Where a line says 'limited', profiles are written but tell less than they could. The "
        "exit\n"
        "status is 1 only if something is broken.\n",
    .examples =
        (const zp_example[]){
            {"zprof doctor", "check this machine"},
            {"ZPROF_CC=clang-19 zprof doctor", "check it with another compiler"},
            {0},
        },
    .run = doctor,
};

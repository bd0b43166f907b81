/* What the commands that run a program share. Each is `zprof run` with other defaults. */
#ifndef ZP_COMMANDS_RECORD_RUN_H
#define ZP_COMMANDS_RECORD_RUN_H

#include "actions/report_arguments.h"
#include "driver/subject.h"

typedef struct {
    zp_view view;                /* the report, if no option names one */
    const char *const *settings; /* for the agent, like "HZ=500", up to a NULL; options win */
    bool is_server;              /* being stopped is how it ends, and no failure */
} zp_run_defaults;

/* Builds, runs and reports. Returns the program's exit status, or dies of its signal. */
int zp_run_program(const zp_arguments *arguments, zp_run_defaults defaults);

/* The fields of such a zp_command that say how its words are read. */
#define ZP_RUNS_PROGRAM                                                                            \
    .synopsis = "[OPTIONS] (PROGRAM [ARGS] | SOURCES [-- ARGS] | PROJECT [-- ARGS])",              \
    .groups = ZP_IN(RECORD) | ZP_IN(PROJECT) | ZP_IN(BUILD) | ZP_REPORT_GROUPS,                    \
    .most_operands = ZP_ANY_NUMBER, .role_of = zp_subject_role_of

#endif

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

/* What the options of a run ask of a process that is running already. */
typedef struct {
    const zp_arguments *arguments;
    pid_t pid;
    const char *output; /* absolute */
    zp_words *settings; /* for the agent; of two with one name, the first wins */
    bool is_quiet, omits_source;
} zp_run_order;

/* Writes the profile, and returns it for ecoprof_free; or NULL. */
typedef ecoprof *zp_recorder(const zp_run_order *order, ecoprof_error *error);

/* Has `record` profile such a process, and reports as a run does. Returns the exit status. */
int zp_run_in_process(const zp_arguments *arguments, pid_t pid, const char *default_output,
                      zp_recorder *record);

/* The fields of such a zp_command that say how its words are read. */
#define ZP_RUNS_PROGRAM ZP_RUNS_PROGRAM_WITH(ZP_IN(REPEAT))
#define ZP_RUNS_PROGRAM_WITH(more_groups)                                                          \
    .synopsis = "[OPTIONS] (PROGRAM [ARGS] | SOURCES [-- ARGS] | PROJECT [-- ARGS])",              \
    .groups = ZP_IN(RECORD) | ZP_IN(PROJECT) | ZP_IN(BUILD) | ZP_REPORT_GROUPS | (more_groups),    \
    .most_operands = ZP_ANY_NUMBER, .role_of = zp_subject_role_of

#endif

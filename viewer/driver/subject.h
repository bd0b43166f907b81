/* What `zprof run` runs: a program as it is, or one that it first builds from sources or from a
 * CMake project. */
#ifndef ZP_DRIVER_SUBJECT_H
#define ZP_DRIVER_SUBJECT_H

#include <ecoprof.h>

#include "cli/command.h"
#include "driver/words.h"

typedef struct {
    zp_words words;       /* the program and its arguments */
    char *default_output; /* where its profile goes if the user does not say */
    char *scratch;        /* the temporary folder that it was built in, or NULL */
} zp_subject;

/* The role_of of every command that runs a program. */
zp_word_role zp_subject_role_of(const char *word, const zp_arguments *before);

/* Finds wrong usage, without building anything. */
bool zp_subject_check(const zp_arguments *arguments, ecoprof_error *error);

/* Builds the program if need be. Free `subject` whether or not this succeeds. */
bool zp_subject_prepare(zp_subject *subject, const zp_arguments *arguments, bool needs_call_probes,
                        ecoprof_error *error);
void zp_subject_free(zp_subject *subject);

#endif

/* Makes a running process record, though it was not started with zprof. Nothing here prints. The
 * caller must keep SIGCHLD blocked in all its threads. */
#ifndef ZPROF_ATTACH_H
#define ZPROF_ATTACH_H

#include "zprof_writer.h"

typedef struct zp_attachment zp_attachment;

typedef struct {
    pid_t pid;
    const char *agent;           /* the path of libzprof.so */
    const char *output;          /* the profile's absolute path */
    const char *const *settings; /* for the agent, like "HZ=500", up to a NULL */
    bool is_time_only;           /* sample it from outside, and load nothing into it */
    unsigned hz;                 /* for that */
} zp_attach_options;

/* The base name of the process's executable, for free(); or NULL if there is no such process. */
char *zp_attach_program_name(pid_t pid, ecoprof_error *error);

/* Returns NULL if it cannot be done, and has then left the process as it was. Where ptrace is
 * refused and perf events are not, it samples time from outside. */
zp_attachment *zp_attach(const zp_attach_options *options, ecoprof_error *error);

typedef struct {
    zp_target target;
    char time_only_reason[512];    /* why it fell back to sampling from outside, or empty */
    char left_recording[PATH_MAX]; /* what an earlier `zprof attach` left unfinished, or empty */
    bool is_time_only;
} zp_attachment_facts;

const zp_attachment_facts *zp_attachment_describe(const zp_attachment *self);

/* Call at this interval, or the agent takes zprof for dead. Returns false once the recording has
 * ended, as it does with the process. */
#define ZP_ATTACHMENT_TEND_MS 25
bool zp_attachment_tend(zp_attachment *self);

/* Ends the recording, and gives the program its own calls back. If that fails, the recording still
 * ends, and the hooks stay as they are in a paused run. */
bool zp_attachment_detach(zp_attachment *self, ecoprof_error *error);

/* Writes the profile and frees the attachment. The result is as zp_recording_finish's. */
ecoprof *zp_attachment_finish(zp_attachment *self, bool omit_source, ecoprof_error *error);

#endif

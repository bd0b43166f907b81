/* The writer turns a recording, the raw tables that the agent keeps in a file, into a symbolized
 * profile. It runs outside the profiled process, which may be alive, and trusts no byte of the
 * recording. Nothing here prints, and nothing here may be called from two threads at once. */
#ifndef ZPROF_WRITER_H
#define ZPROF_WRITER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "ecoprof.h"

/* Finding recordings. */

typedef struct {
    char path[PATH_MAX];   /* the recording */
    char output[PATH_MAX]; /* the profile that it is meant to become */
    char program[256];
    pid_t pid, parent_pid;
    uint64_t start_unix_ns;
    bool live;          /* its process is still recording */
    bool ended_by_exec; /* its process went on to run another program */
    bool is_foreign;    /* its pids are those of another PID namespace */
} zp_recording_info;

typedef struct {
    zp_recording_info *items; /* oldest first; the caller frees it */
    size_t count;
} zp_recording_list;

/* Describes the recording at `path`. Fails if it is anything else. */
bool zp_recording_inspect(const char *path, zp_recording_info *info, ecoprof_error *error);

/* Moves the profile that it is meant to become to the folder where the recording is now. */
void zp_recording_place_output_beside(zp_recording_info *info);

/* The recordings that are meant to become `output`, from beside it and from the fallback folders.
 * A `pid` other than 0 keeps those of that process only. With a NULL `output`, those that the
 * process `pid` has mapped, or that any visible process has if `pid` is 0. */
zp_recording_list zp_recordings_find(const char *output, pid_t pid);

/* The recordings, for any output, that lie in `folder` or in the fallback folders on its behalf. */
zp_recording_list zp_recordings_in_folder(const char *folder);

/* Targets: running processes that are being profiled. */

typedef struct {
    pid_t pid; /* as the caller sees it, which differs from the recording's in a container */
    zp_recording_info recording;
} zp_target;

/* Finds the recording of `pid`, or of its only profiled child if `pid` is a launcher such as
 * `zprof run`. The error tells a process that is gone from one that is another user's or is not
 * profiled. */
bool zp_target_find(pid_t pid, zp_target *process, ecoprof_error *error);

typedef enum {
    ZP_TARGET_IS_RECORDING,
    ZP_TARGET_IS_PAUSED,  /* it runs, but counts nothing */
    ZP_TARGET_IS_STOPPED, /* by a signal or a debugger */
    ZP_TARGET_HAS_ENDED,  /* or has executed another program */
} zp_target_state;

zp_target_state zp_target_state_of(const zp_target *process);

typedef enum {
    ZP_TARGET_IS_EXACT,
    ZP_TARGET_IS_LIGHT,
    ZP_TARGET_IS_EXACT_FOR_NOW, /* it was started in light mode, and can go back */
} zp_target_mode;

/* A process that has ended counts as exact. */
zp_target_mode zp_target_mode_of(const zp_target *process);

/* Says that it has ended and where its profile is, and returns false. */
bool zp_target_explain_end(const zp_target *process, ecoprof_error *error);

typedef struct {
    enum {
        ZP_ORDER_START,
        ZP_ORDER_STOP,
        ZP_ORDER_SNAPSHOT,
        ZP_ORDER_DELETE_SNAPSHOT,
        ZP_ORDER_EXACT,
        ZP_ORDER_LIGHT,
    } kind;
    const char *title; /* of a new snapshot, or NULL */
    uint32_t uid;      /* of the snapshot to delete; for a new one, it is set on success */
    /* If set, it is used in place of the signal. It must have the process call the function
     * zprof_control_run, as a debugger can while the process is stopped. */
    bool (*wake)(void *context, ecoprof_error *error);
    void *wake_context;
    bool is_debugged; /* a debugger stops it for a moment at each signal, which is no failure */
    bool was_refused; /* set if the process answered that it could not */
} zp_order;

/* Has the process carry out an order, and waits for its answer. An order that it has not taken up
 * within 1.5 s is withdrawn. Several senders take turns. */
bool zp_target_send(const zp_target *process, zp_order *order, ecoprof_error *error);

/* Reading. */

/* Keeps binaries open and their debug information decoded, so that reading a live recording again
 * costs little. */
typedef struct zp_symbolizer zp_symbolizer;

zp_symbolizer *zp_symbolizer_new(void);
void zp_symbolizer_free(zp_symbolizer *symbolizer);

/* Where debug files are, beyond the usual places. */
typedef struct {
    char *const *folders; /* ends with NULL; each is searched at any depth */
    /* Asks a server for a build's debug file, or for one of its sources if `source` is not NULL.
     * Returns a path, for free(), or NULL. It may be NULL itself. */
    char *(*fetch)(void *context, const char *build_id, const char *source);
    void *context;
} zp_symbol_places;

/* Lines of FROM=TO, which say where sources have moved. Whatever stores source text reads it. */
#define ZP_SOURCE_MAP_VARIABLE "ZPROF_SOURCE_MAP"

/* All zero is a good default. */
typedef struct {
    zp_symbolizer *symbolizer; /* NULL for one that lasts for this call */
    bool has_wait_status;      /* the caller is the parent, and knows how the process ended */
    int wait_status;
    int executable_fd;   /* if above 0, the executable, in case its path is deleted or replaced */
    const char *root;    /* a folder that stands for the process's own root, or NULL */
    bool omit_source;    /* store no source text */
    bool omit_snapshots; /* a large heap's takes seconds to read */
    bool omit_history;
    uint32_t snapshot_uid;     /* if not 0, the only snapshot to read; its scan is waited for */
    bool adds_snapshot_before; /* to that one, to compare it with */
    const zp_symbol_places *places; /* or NULL; it must outlive the symbolizer */
} zp_writer_options;

/* The profile of all that has been recorded so far, for ecoprof_free, or NULL. It changes no file.
 * `options` may be NULL. */
ecoprof *zp_recording_read(const char *path, const zp_writer_options *options,
                           ecoprof_error *error);

/* Improving a finished profile. */

/* Frees `old`, and returns it with the names, lines and source that can be found now; or NULL.
 * `renamed_count` becomes the number of frames that gained a name or a line. */
ecoprof *zp_profile_symbolize(ecoprof *old, const zp_writer_options *options, size_t *renamed_count,
                              ecoprof_error *error);

/* Adds the text of source files that the profile lacks. */
void zp_profile_find_source(ecoprof *profile);

/* Finishing. */

/* Reads the recording, writes its profile to `output` (NULL for the one that the recording names)
 * and removes the recording. A profile already there that the same process wrote before an exec
 * is kept as <stem>.<pid>.ecoprof. A recording still in progress is not removed. On failure the
 * recording stays, the error says how to finish it elsewhere, and the result is NULL. Otherwise the
 * result is the profile, for ecoprof_free. */
ecoprof *zp_recording_finish(const char *path, const char *output, const zp_writer_options *options,
                             ecoprof_error *error);

/* The same for a process that is about to exec, and whose exec may fail. The recording stays, and a
 * detached process removes it once the exec has succeeded. */
bool zp_recording_finish_before_exec(const char *path, const zp_writer_options *options,
                                     ecoprof_error *error);

/* Removes the recording at `path`, and the files of its heap snapshots. */
void zp_recording_remove(const char *path);

#endif

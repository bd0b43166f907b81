/* Other runs may share the folder, and pids are reused, so a recording is this run's only if it
 * began after the run did. */
#include "driver/collect.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/messages.h"
#include "driver/destination.h"
#include "driver/files.h"

static void explain_absence(const zp_ended_run *run, ecoprof_error *error) {
    int status = run->writer.wait_status;
    if (WIFSIGNALED(status) || WEXITSTATUS(status) == 127)
        ecoprof_fail(error, "no profile was written, because the program ended before recording "
                            "began; check that it starts without zprof");
    else
        ecoprof_fail(error, "no profile was written, because the program did not record; "
                            "'zprof doctor' may say why");
}

/* A program that executes another has had its profile written by the agent. */
static ecoprof *read_if_written(const zp_ended_run *run, ecoprof_error *error) {
    ecoprof *profile = ecoprof_read(run->output, error);
    if (profile && profile->run.pid == (uint32_t)run->pid &&
        profile->run.start_unix_ns >= run->start_unix_ns)
        return profile;
    if (profile) ecoprof_free(profile);
    explain_absence(run, error);
    return NULL;
}

ecoprof *zp_collect_program(const zp_ended_run *run, bool *is_summarized, ecoprof_error *error) {
    zp_recording_list found = zp_recordings_find(run->output, run->pid);
    const zp_recording_info *last = NULL;
    for (size_t i = 0; i < found.count; i++) {
        const zp_recording_info *recording = &found.items[i];
        if (recording->is_foreign || recording->start_unix_ns < run->start_unix_ns) continue;
        /* Its remover may not have woken yet, and no file should outlast the run. */
        if (recording->ended_by_exec && access(run->output, F_OK) == 0)
            zp_recording_remove(recording->path);
        else
            last = recording;
    }
    ecoprof *profile = last ? zp_recording_finish(last->path, NULL, &run->writer, error)
                            : read_if_written(run, error);
    *is_summarized = profile && !last && profile->run.ending != ECOPROF_ENDING_EXEC;
    free(found.items);
    return profile;
}

/* A recording whose parent lives may be another `zprof run`'s to finish. */
static bool is_abandoned(const zp_recording_info *recording, const zp_ended_run *run) {
    if (recording->live || recording->ended_by_exec) return false;
    if (recording->start_unix_ns < run->start_unix_ns) return false;
    if (recording->is_foreign) return false;
    if (recording->pid == run->pid) return strcmp(recording->output, run->output) != 0;
    return recording->parent_pid <= 1 || (kill(recording->parent_pid, 0) != 0 && errno == ESRCH);
}

static void collect_folder(const char *folder, const zp_ended_run *run, bool is_quiet) {
    zp_recording_list found = zp_recordings_in_folder(folder);
    for (size_t i = 0; i < found.count; i++) {
        const zp_recording_info *recording = &found.items[i];
        if (!is_abandoned(recording, run)) continue;
        zp_writer_options options = {.omit_source = run->writer.omit_source,
                                     .has_wait_status = recording->pid == run->pid,
                                     .wait_status = run->writer.wait_status};
        ecoprof_error error;
        ecoprof *profile = zp_recording_finish(recording->path, NULL, &options, &error);
        if (!profile) {
            zp_say("%s", error.message);
            continue;
        }
        if (!is_quiet)
            zp_say("%s (pid %d) was cut short; its profile is %s", recording->program,
                   recording->pid, zp_destination_shown(recording->output));
        ecoprof_free(profile);
    }
    free(found.items);
}

void zp_collect_descendants(const zp_ended_run *run, bool is_quiet) {
    char *beside_output = zp_folder_of(run->output);
    char *here = getcwd(NULL, 0);
    collect_folder(beside_output, run, is_quiet);
    if (here && strcmp(here, beside_output) != 0) collect_folder(here, run, is_quiet);
    free(here);
    free(beside_output);
}

/* Gives the server readings of a running process. After the process ends, it gives the profile that
 * the process left. */
#include "commands/read/profile_process.h"

#include <stdio.h>
#include <string.h>

/* The profile that an ended process left, or until that is written, its recording. Nothing is
 * finished here: that is for its `zprof run`, which knows how it ended. */
static ecoprof *read_ended(zp_profile_process *process) {
    const zp_recording_info *recording = &process->live->process.recording;
    zp_writer_options options = {.symbolizer = process->live->symbolizer};
    ecoprof_error ignored;
    /* The recording first, since it is removed only after the profile has been written. */
    ecoprof *left = zp_recording_read(recording->path, &options, &ignored);
    ecoprof *final = ecoprof_read(recording->output, &ignored);
    process->is_final = final && final->run.start_unix_ns == recording->start_unix_ns;
    ecoprof_free(process->is_final ? left : final);
    return process->is_final ? final : left;
}

static bool refresh(void *context, zp_site_content *content) {
    zp_profile_process *process = context;
    ecoprof_error ignored;
    ecoprof *newer =
        process->is_final ? NULL : zp_live_read(process->live, ZP_ALL_SNAPSHOTS, &ignored);
    bool has_ended = zp_target_state_of(&process->live->process) == ZP_TARGET_HAS_ENDED;
    if (!newer && has_ended && !process->is_final) newer = read_ended(process);
    bool lacks_range = newer && !zp_range_is_whole(process->range) &&
                       !zp_range_narrow(newer, process->range, &ignored);
    if (lacks_range) {
        ecoprof_free(newer);
        newer = NULL;
        process->is_final = false;
    }
    const char *old_notice = process->shown.notice;
    process->shown.notice =
        newer || process->is_final ? NULL
        : lacks_range
            ? "These figures are from an earlier reading, since the latest lacks the range"
        : has_ended
            ? "These figures are from while the process ran. It has ended since, and its profile "
              "has been moved or replaced"
            : "These figures are from an earlier reading, since the recording cannot be read now";
    if (newer) {
        ecoprof_free((ecoprof *)process->shown.profile);
        process->shown.profile = newer;
    }
    *content = process->settings;
    content->profiles = &process->shown;
    content->profile_count = 1;
    content->is_live = true;
    return newer || process->shown.notice != old_notice;
}

static const char *control(void *context, const char *command, const char *title,
                           ecoprof_error *error) {
    zp_profile_process *process = context;
    zp_live *live = process->live;
    if (strcmp(command, "start") == 0)
        zp_target_send(&live->process, &(zp_order){.kind = ZP_ORDER_START}, error);
    else if (strcmp(command, "stop") == 0)
        zp_target_send(&live->process, &(zp_order){.kind = ZP_ORDER_STOP}, error);
    else if (strcmp(command, "exact") == 0)
        zp_target_send(&live->process, &(zp_order){.kind = ZP_ORDER_EXACT}, error);
    else if (strcmp(command, "light") == 0)
        zp_target_send(&live->process, &(zp_order){.kind = ZP_ORDER_LIGHT}, error);
    else if (strcmp(command, "snapshot") == 0)
        ecoprof_free(zp_live_take_snapshot(live, title, error));
    else if (strcmp(command, "status") != 0)
        return NULL;
    zp_target_state state = zp_target_state_of(&live->process);
    if (state == ZP_TARGET_HAS_ENDED && strcmp(command, "status") != 0)
        zp_target_explain_end(&live->process, error);
    snprintf(process->state, sizeof process->state, "%s%s", zp_live_describe(state),
             zp_live_describe_mode(&live->process));
    return process->state;
}

/* A collector would take the figures of a paused process for those of an idle one. */
static ecoprof *read_for_scrape(void *context, ecoprof_error *error) {
    zp_live *live = ((zp_profile_process *)context)->live;
    if (zp_target_state_of(&live->process) != ZP_TARGET_IS_PAUSED)
        return zp_live_read(live, ZP_NO_SNAPSHOTS, error);
    ecoprof_fail(error, "%s is not recording; start it with `echo start | zprof console %d`",
                 live->label, live->process.pid);
    return NULL;
}

zp_profile_source zp_profile_process_source(zp_profile_process *process) {
    return (zp_profile_source){refresh, process, control, read_for_scrape,
                               process->settings.filters};
}

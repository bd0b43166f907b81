#include "live/live.h"

#include <stdio.h>

#include "analysis/window.h"

bool zp_live_open(zp_live *live, pid_t pid, ecoprof_error *error) {
    *live = (zp_live){0};
    if (!zp_target_find(pid, &live->process, error)) return false;
    snprintf(live->label, sizeof live->label, "%s (pid %d)", live->process.recording.program,
             live->process.pid);
    live->symbolizer = zp_symbolizer_new();
    return true;
}

void zp_live_close(zp_live *live) {
    ecoprof_free(live->baseline);
    zp_symbolizer_free(live->symbolizer);
}

static ecoprof *read_whole_run(zp_live *live, uint32_t snapshots, ecoprof_error *error) {
    zp_writer_options options = {.symbolizer = live->symbolizer,
                                 .omit_snapshots = snapshots == ZP_NO_SNAPSHOTS,
                                 .snapshot_uid = snapshots == ZP_NO_SNAPSHOTS ? 0 : snapshots};
    ecoprof *profile = zp_recording_read(live->process.recording.path, &options, error);
    zp_target_state state = zp_target_state_of(&live->process);
    if (state == ZP_TARGET_HAS_ENDED) {
        ecoprof_free(profile);
        zp_target_explain_end(&live->process, error);
        return NULL;
    }
    if (profile && state == ZP_TARGET_IS_STOPPED)
        ecoprof_add_warning(profile, "the process is stopped, by a signal or a debugger, so "
                                     "nothing new happens until it is continued");
    return profile;
}

ecoprof *zp_live_read(zp_live *live, uint32_t snapshots, ecoprof_error *error) {
    ecoprof *profile = read_whole_run(live, snapshots, error);
    if (profile && live->baseline) zp_window_narrow(profile, live->baseline);
    return profile;
}

bool zp_live_reset(zp_live *live, ecoprof_error *error) {
    ecoprof *now = read_whole_run(live, ZP_NO_SNAPSHOTS, error);
    if (!now) return false;
    ecoprof_free(live->baseline);
    live->baseline = now;
    return true;
}

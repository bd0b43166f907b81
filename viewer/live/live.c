#include "live/live.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "analysis/combine/window.h"
#include "live/clock.h"

#define LOOK_INTERVAL_NS (ZP_NS_PER_SECOND / 10)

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

static ecoprof *read_whole_run(zp_live *live, zp_writer_options options, ecoprof_error *error) {
    options.symbolizer = live->symbolizer;
    options.omit_history = options.omit_snapshots || live->baseline;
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
    zp_writer_options options = {.omit_snapshots = snapshots == ZP_NO_SNAPSHOTS,
                                 .snapshot_uid = snapshots == ZP_NO_SNAPSHOTS ? 0 : snapshots};
    ecoprof *profile = read_whole_run(live, options, error);
    if (profile && live->baseline) zp_window_narrow(profile, live->baseline);
    return profile;
}

bool zp_live_reset(zp_live *live, ecoprof_error *error) {
    ecoprof *now = read_whole_run(live, (zp_writer_options){.omit_snapshots = true}, error);
    if (!now) return false;
    ecoprof_free(live->baseline);
    live->baseline = now;
    return true;
}

bool zp_live_wait(const zp_live *live, int64_t duration_ns, ecoprof_error *error) {
    for (int64_t end_ns = zp_now_ns() + duration_ns, left_ns;
         (left_ns = end_ns - zp_now_ns()) > 0;) {
        struct timespec nap = {.tv_nsec = left_ns < LOOK_INTERVAL_NS ? left_ns : LOOK_INTERVAL_NS};
        if (nanosleep(&nap, NULL) != 0) return ecoprof_fail(error, "interrupted");
        if (zp_target_state_of(&live->process) == ZP_TARGET_HAS_ENDED)
            return zp_target_explain_end(&live->process, error);
    }
    return true;
}

/* The agent and the scan leave their reasons as warnings, the newest last. */
static void explain_lost_snapshot(const ecoprof *profile, ecoprof_error *error) {
    for (size_t id = 1; id < profile->warnings.count; id++) {
        const char *text = ecoprof_text(profile, profile->warnings.items[id].text);
        if (strstr(text, "snapshot") || strstr(text, "allocations are not recorded"))
            ecoprof_fail(error, "process %u took no snapshot: %s", profile->run.pid, text);
    }
}

ecoprof *zp_live_take_snapshot(zp_live *live, const char *title, ecoprof_error *error) {
    return zp_live_order_snapshot(live, (zp_order){ZP_ORDER_SNAPSHOT, .title = title}, error);
}

ecoprof *zp_live_order_snapshot(zp_live *live, zp_order order, ecoprof_error *error) {
    if (!zp_target_send(&live->process, &order, error)) {
        ecoprof_error ignored;
        bool is_unexplained =
            order.was_refused && zp_target_mode_of(&live->process) != ZP_TARGET_IS_LIGHT;
        ecoprof *profile =
            is_unexplained ? read_whole_run(live, (zp_writer_options){0}, &ignored) : NULL;
        if (profile) explain_lost_snapshot(profile, error);
        ecoprof_free(profile);
        return NULL;
    }
    zp_writer_options options = {.snapshot_uid = order.uid, .adds_snapshot_before = true};
    ecoprof *profile = read_whole_run(live, options, error);
    if (!profile) return NULL;
    size_t count = profile->snapshots.count;
    if (count && profile->snapshots.items[count - 1].uid == order.uid) return profile;
    ecoprof_fail(error, "snapshot %u was deleted meanwhile; take another", order.uid);
    explain_lost_snapshot(profile, error);
    ecoprof_free(profile);
    return NULL;
}

const char *zp_live_describe(zp_target_state state) {
    static const char *const words[] = {
        [ZP_TARGET_IS_RECORDING] = "recording",
        [ZP_TARGET_IS_PAUSED] = "not recording",
        [ZP_TARGET_IS_STOPPED] = "stopped",
        [ZP_TARGET_HAS_ENDED] = "ended",
    };
    return words[state];
}

const char *zp_live_describe_mode(const zp_target *process) {
    static const char *const words[] = {
        [ZP_TARGET_IS_EXACT] = "",
        [ZP_TARGET_IS_LIGHT] = " in light mode",
        [ZP_TARGET_IS_EXACT_FOR_NOW] = " in exact mode",
    };
    return words[zp_target_mode_of(process)];
}

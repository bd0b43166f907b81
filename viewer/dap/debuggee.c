/* LLDB is asked for the process each time, since a restart or a typed command may have changed it
 * without any event. */
#include "dap/debuggee.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "dap/preload.h"
#include "driver/destination.h"
#include "driver/files.h"
#include "live/clock.h"

void zp_debuggee_prepare_launch(zp_debuggee *debuggee, json_object *arguments) {
    free(debuggee->output);
    debuggee->output = zp_dap_preload(arguments, &debuggee->refusal);
    if (debuggee->output) debuggee->refusal.message[0] = '\0';
    if (!debuggee->launch_time) debuggee->launch_time = time(NULL);
}

static void close_live(zp_debuggee *debuggee) {
    if (debuggee->is_open) zp_live_close(&debuggee->live);
    debuggee->is_open = false;
}

static bool open_live(zp_debuggee *debuggee, zp_lldb_process process, ecoprof_error *error) {
    if (!process.pid)
        return ecoprof_fail(error, "no program is being debugged; launch one or attach to one");
    if (debuggee->is_open && debuggee->live.process.pid == process.pid &&
        zp_target_state_of(&debuggee->live.process) != ZP_TARGET_HAS_ENDED)
        return true;
    close_live(debuggee);
    debuggee->is_open = zp_live_open(&debuggee->live, process.pid, error);
    if (debuggee->is_open && !debuggee->output)
        debuggee->output = zp_format("%s", debuggee->live.process.recording.output);
    if (debuggee->is_open) return true;
    if (debuggee->refusal.message[0])
        *error = debuggee->refusal;
    else if (process.has_ended)
        ecoprof_fail(error, "the program has ended; start it again, with a breakpoint");
    else if (debuggee->launch_time)
        ecoprof_fail(error, "the program is not recording; if it is at its entry, continue to "
                            "main, and otherwise see that ZPROF is not off");
    return false;
}

bool zp_debuggee_collect(zp_debuggee *debuggee, ecoprof_error *error) {
    if (!debuggee->output || !debuggee->launch_time) return true;
    char *folder = zp_folder_of(debuggee->output);
    zp_recording_list found = zp_recordings_in_folder(folder);
    bool is_sound = true;
    for (size_t i = 0; i < found.count; i++) {
        const zp_recording_info *recording = &found.items[i];
        char *output = zp_destination_expand(debuggee->output, recording->pid);
        bool is_ours =
            strcmp(output, recording->output) == 0 &&
            recording->start_unix_ns / ZP_NS_PER_SECOND >= (uint64_t)debuggee->launch_time;
        free(output);
        if (!is_ours || recording->live || recording->ended_by_exec) continue;
        ecoprof *profile = zp_recording_finish(recording->path, NULL, NULL, error);
        is_sound = is_sound && profile;
        ecoprof_free(profile);
    }
    free(found.items);
    free(folder);
    return is_sound;
}

/* NULL if this process wrote none. */
static ecoprof *read_final_profile(const zp_debuggee *debuggee, pid_t pid) {
    ecoprof_error ignored;
    char *path = zp_destination_expand(debuggee->output, pid);
    ecoprof *profile = ecoprof_read(path, &ignored);
    free(path);
    if (profile && profile->run.pid == (uint32_t)pid) return profile;
    ecoprof_free(profile);
    return NULL;
}

ecoprof *zp_debuggee_read(zp_debuggee *debuggee, ecoprof_error *error) {
    zp_lldb_process process = zp_lldb_find_process(&debuggee->lldb);
    ecoprof *profile = open_live(debuggee, process, error)
                           ? zp_live_read(&debuggee->live, ZP_NO_SNAPSHOTS, error)
                           : NULL;
    return profile || !debuggee->output ? profile : read_final_profile(debuggee, process.pid);
}

static ecoprof *order_once(zp_debuggee *debuggee, zp_lldb_process process, zp_order order,
                           ecoprof_error *error) {
    order.is_debugged = true;
    order.wake = process.is_stopped ? zp_lldb_wake : NULL;
    order.wake_context = &debuggee->lldb;
    if (!open_live(debuggee, process, error)) return NULL;
    if (order.kind == ZP_ORDER_SNAPSHOT)
        return zp_live_order_snapshot(&debuggee->live, order, error);
    if (!zp_target_send(&debuggee->live.process, &order, error)) return NULL;
    return zp_live_read(&debuggee->live, ZP_NO_SNAPSHOTS, error);
}

ecoprof *zp_debuggee_order(zp_debuggee *debuggee, zp_order order, ecoprof_error *error) {
    zp_lldb_process before = zp_lldb_find_process(&debuggee->lldb);
    ecoprof *profile = order_once(debuggee, before, order, error);
    if (profile) return profile;
    /* It may have reached a breakpoint, or left one, meanwhile. */
    zp_lldb_process now = zp_lldb_find_process(&debuggee->lldb);
    return now.is_stopped == before.is_stopped ? NULL : order_once(debuggee, now, order, error);
}

void zp_debuggee_free(zp_debuggee *debuggee) {
    close_live(debuggee);
    free(debuggee->output);
}

/* Gives the server readings of a running process. After the process ends, the page keeps showing
 * the last reading. */
#include "commands/read/profile_process.h"

#include <stdio.h>
#include <string.h>

static bool refresh(void *context, zp_site_content *content) {
    zp_profile_process *process = context;
    ecoprof_error ignored;
    ecoprof *newer = zp_live_read(process->live, ZP_ALL_SNAPSHOTS, &ignored);
    if (newer) {
        ecoprof_free((ecoprof *)process->shown.profile);
        process->shown.profile = newer;
    }
    *content = process->settings;
    content->profiles = &process->shown;
    content->profile_count = 1;
    content->is_live = true;
    return newer != NULL;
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
    if (state == ZP_TARGET_HAS_ENDED) zp_target_explain_end(&live->process, error);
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

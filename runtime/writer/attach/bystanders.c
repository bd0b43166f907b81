#include "writer/attach/bystanders.h"

#include <stdlib.h>
#include <unistd.h>

#include "writer/attach/threads.h"

enum {
    LOOKS_PER_TURN = 64,
    FIRST_WATCH_US = 100000,
    WATCH_STEP_US = 2000,
    CHILD_FAULTS_AFTER_NAME = 9
};

/* The page faults of the children that it has waited for. Every child adds some. */
static uint64_t child_faults(pid_t pid) {
    char line[1024] = "";
    FILE *file = zp_task_open(pid, "stat");
    const char *field = file && fread(line, 1, sizeof line - 1, file) ? strrchr(line, ')') : NULL;
    if (file) (void)fclose(file);
    for (int i = 0; field && i < CHILD_FAULTS_AFTER_NAME; i++) field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

/* The first call watches for a moment, if the process has ever had a child. */
static bool have_children_ended(zp_bystanders *seen, pid_t pid) {
    if (seen->have_children_ended || seen->children_turn == seen->turn)
        return seen->have_children_ended;
    if (!seen->children_turn) {
        seen->first_child_faults = child_faults(pid);
        for (int slept_us = 0; seen->first_child_faults && slept_us < FIRST_WATCH_US &&
                               child_faults(pid) == seen->first_child_faults;
             slept_us += WATCH_STEP_US)
            usleep(WATCH_STEP_US);
    }
    seen->children_turn = seen->turn;
    return seen->have_children_ended = child_faults(pid) != seen->first_child_faults;
}

static bool is_bystander(zp_bystanders *seen, pid_t pid, zp_fragility fragility) {
    return fragility == ZP_FRAGILE_ENDLESS ||
           (fragility == ZP_FRAGILE_TIMED && have_children_ended(seen, pid));
}

/* A thread that runs may be on its way back into its wait, as after the last stop. */
static zp_fragility look_at(pid_t tid, zp_fragility last) {
    zp_thread_view view = zp_thread_view_of(tid);
    if (zp_thread_is_gone(&view) || view.state == 'T') return ZP_NOT_FRAGILE;
    return view.call >= 0 ? view.fragility : last;
}

/* Among very many threads, those that were no bystanders last time are looked at by turns. */
zp_tids zp_bystanders_choose(zp_bystanders *seen, pid_t pid, pid_t borrowed) {
    zp_tids tids = zp_tasks_list(pid);
    size_t count = 0, stride = tids.count / LOOKS_PER_TURN + 1;
    seen->turn++;
    for (size_t i = 0; i < tids.count; i++) {
        pid_t tid = tids.items[i];
        uint32_t *note = zp_map_at(&seen->fragilities, (uint64_t)tid);
        zp_fragility fragility = *note ? *note - 1 : ZP_NOT_FRAGILE;
        if (!*note || (i + seen->turn) % stride == 0 || is_bystander(seen, pid, fragility))
            fragility = look_at(tid, fragility);
        *note = fragility + 1;
        if (tid != borrowed && is_bystander(seen, pid, fragility)) tids.items[count++] = tid;
    }
    tids.count = count;
    return tids;
}

#include "console/console.h"

#include <stdio.h>

const char *zp_console_label(const zp_console *console) {
    return console->live ? console->live->label : console->path;
}

static void close_heap(zp_console *console) {
    if (!console->has_heap) return;
    zp_heap_view_close(&console->heap);
    zp_selection_free(&console->selection);
    console->has_heap = false;
}

bool zp_console_read(zp_console *console, ecoprof_error *error) {
    if (!console->live) return true;
    ecoprof *now = zp_live_read(console->live, ZP_ALL_SNAPSHOTS, error);
    if (!now) return false;
    close_heap(console);
    ecoprof_free(console->profile);
    console->profile = now;
    return true;
}

bool zp_console_open_heap(zp_console *console, ecoprof_error *error) {
    if (console->has_heap) return true;
    if (!zp_console_read(console, error)) return false;
    if (console->live && !console->profile->snapshots.count)
        return ecoprof_fail(error, "there is no heap snapshot yet; take one with `snapshot`");
    char uid[16];
    snprintf(uid, sizeof uid, "%u", console->uid);
    size_t index;
    if (!zp_snapshot_choose(console->profile, console->uid ? uid : NULL, &index, error))
        return false;
    console->selection = zp_select(console->profile, (zp_filters){.mine = true});
    console->heap = zp_heap_view_open(&console->selection, index);
    console->has_heap = true;
    ecoprof_node_id root = ecoprof_heap_root(zp_heap_analysed(&console->heap));
    /* A new reading of the same snapshot has the same ids. */
    if (console->uid != console->heap.snapshot->uid || console->node == ECOPROF_NO_NODE)
        console->node = root;
    console->uid = console->heap.snapshot->uid;
    return true;
}

void zp_console_use(zp_console *console, uint32_t uid) {
    close_heap(console);
    console->uid = uid;
    console->node = ECOPROF_NO_NODE;
}

void zp_console_free(zp_console *console) {
    close_heap(console);
    ecoprof_free(console->profile);
}

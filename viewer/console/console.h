/* What the console is looking at: a process or a file, one of its snapshots, and a node of that. */
#ifndef ZP_CONSOLE_CONSOLE_H
#define ZP_CONSOLE_CONSOLE_H

#include "analysis/heap/view.h"
#include "live/live.h"

typedef struct {
    zp_live *live; /* or else `path` */
    const char *path;
    ecoprof *profile; /* of a process: its last reading with snapshots, or NULL */
    bool is_done;

    uint32_t uid; /* of the snapshot in use; 0 for the last */
    bool has_heap;
    zp_selection selection;
    zp_heap_view heap;
    ecoprof_node_id node;
} zp_console;

const char *zp_console_label(const zp_console *console);

/* Makes `profile` hold the snapshots that there are now. */
bool zp_console_read(zp_console *console, ecoprof_error *error);

/* Opens the snapshot in use, at its root, unless it is open. */
bool zp_console_open_heap(zp_console *console, ecoprof_error *error);

/* Makes another snapshot the one in use. */
void zp_console_use(zp_console *console, uint32_t uid);

void zp_console_free(zp_console *console);

#endif

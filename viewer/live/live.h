/* A running process, for every command that watches one. It is read through its recording, which
 * costs it nothing, and its symbols are kept from one reading to the next. Nothing here prints. */
#ifndef ZP_LIVE_LIVE_H
#define ZP_LIVE_LIVE_H

#include <zprof_writer.h>

typedef struct {
    zp_target process; /* for zp_target_send and zp_target_state_of */
    char label[300];   /* "app (pid 1234)", for headings */
    zp_symbolizer *symbolizer;
    ecoprof *baseline; /* the reading at the last reset, or NULL */
} zp_live;

/* On failure there is nothing to close. */
bool zp_live_open(zp_live *live, pid_t pid, ecoprof_error *error);
void zp_live_close(zp_live *live);

/* Which heap snapshots a reading has, if not the one with a given uid. They are slow to read. */
#define ZP_NO_SNAPSHOTS UINT32_MAX
#define ZP_ALL_SNAPSHOTS 0

/* The profile since the start or the last reset, for ecoprof_free. If the process has ended, the
 * result is NULL and the error says where its profile is. */
ecoprof *zp_live_read(zp_live *live, uint32_t snapshots, ecoprof_error *error);

/* Makes later readings count from now. The process, its own profile and other viewers are not
 * affected. */
bool zp_live_reset(zp_live *live, ecoprof_error *error);

/* Lets the process run. Fails as soon as it ends, or a signal is caught. */
bool zp_live_wait(const zp_live *live, int64_t duration_ns, ecoprof_error *error);

/* Takes a heap snapshot and waits for its scan. Returns a reading that has it as its last
 * snapshot, after the one before it if there is one. `title` may be NULL. */
ecoprof *zp_live_take_snapshot(zp_live *live, const char *title, ecoprof_error *error);

/* The same, by a ZP_ORDER_SNAPSHOT of the caller's own. */
ecoprof *zp_live_order_snapshot(zp_live *live, zp_order order, ecoprof_error *error);

/* "recording", "paused" and so on. */
const char *zp_live_describe(zp_target_state state);
/* What follows that: " in light mode" and so on, or nothing for a process that is always exact. */
const char *zp_live_describe_mode(const zp_target *process);

#endif

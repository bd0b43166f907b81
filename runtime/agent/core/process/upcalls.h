/* The only calls that go up the layers, beside those of linkage.h. Each needs every feature, so
 * lifecycle/ defines them. All are signal-safe. */
#ifndef ZP_AGENT_PROCESS_UPCALLS_H
#define ZP_AGENT_PROCESS_UPCALLS_H

#include "base/system.h"

#include <ucontext.h>

struct zp_thread;

/* Whether the process records. A forked child opens its own recording here. */
bool zp_process_records(void);

/* Gives the calling thread a slot if it has none. Returns NULL if nothing is being recorded. */
struct zp_thread *zp_thread_adopt(void);

/* Ends the recording of `zprof attach`, and leaves the hooks dormant. */
void zp_process_detach(void);

/* Pauses or resumes the whole process's recording. Calls do not nest: the last one decides. */
void zp_pause_set(bool is_paused);

/* Offers a delivery of ZP_SIGNAL to each feature. Returns false if it is the program's own. */
bool zp_features_take_signal(const siginfo_t *info, ucontext_t *context);

/* The calling thread is about to really block ZP_SIGNAL, or may be sent it again. */
void zp_features_hold_signal(struct zp_thread *thread, bool is_held);

#endif

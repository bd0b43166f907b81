/* The switch through which every entry and exit of a probed function can be watched.
 *
 * Each thread's events are balanced. Functions that an exception, longjmp or the thread's end cut
 * short get their exits when that is noticed. A fiber's functions exit when it is suspended and are
 * entered again when it resumes, as is a coroutine. A forked child starts again from depth 0,
 * by resuming the functions that it inherited. */
#ifndef ZP_AGENT_CALL_OBSERVER_H
#define ZP_AGENT_CALL_OBSERVER_H

#include "base/system.h"

/* Deeper calls are counted but not observed. */
#define ZP_OBSERVED_DEPTH_LIMIT (1u << 18)

typedef enum {
    ZP_CALL_ENTERED,
    ZP_CALL_RESUMED, /* an entry that is not a new call */
    ZP_CALL_EXITED,
} zp_call_event;

/* `function` is for zp_call_function_at, and a thread's outermost function has `depth` 0. It runs
 * under the rules of machine/probes.h, perhaps in a signal handler: use zp_run_preserving to call
 * libc or the user. Calls made while it runs are counted but not observed. */
typedef void zp_call_observer(zp_call_event event, uint32_t function, uint32_t depth);

/* Binaries that attach afterwards are observed. NULL unless the timeline or a tap needs it. */
ZP_INTERNAL zp_call_observer *zp_calls_observer;

/* zp_calls_unwind_to, while there is an observer. */
void zp_observer_unwind_to(uintptr_t stack_pointer);

#endif

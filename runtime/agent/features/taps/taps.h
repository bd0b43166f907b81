/* Runs the user's own code on entries and exits: ZPROF_TAP, ZPROF_ON_START and ZPROF_ON_END.
 *
 * A tap gets an exit exactly when it got the entry. What a tap's code does is profiled, but causes
 * no events. Registering may run with events, and events may come in signal handlers. */
#ifndef ZP_AGENT_TAPS_H
#define ZP_AGENT_TAPS_H

#include "abi/timeline.h"
#include "core/process/thread.h"

#include <zprof.h>

bool zp_taps_start(void);
void zp_taps_enrol(zp_thread *thread);

/* The calls of zprof.h. `file` stands for the source file, whose taps and ends go together. */
void zp_taps_add(const char *glob, zprof_tap_function *on_enter, zprof_tap_function *on_exit,
                 void (*file)(void));
void zp_taps_on_start(void (*start)(void));
void zp_taps_on_end(void (*end)(void), void (*file)(void));
void zp_taps_end_file(void (*file)(void));

void zp_taps_note_call_probes(void);

/* False if it is known that no tap wants the function. The only call here that may run under the
 * rules of machine/probes.h. */
bool zp_taps_may_want_call(uint32_t function);

void zp_taps_enter_call(zp_thread *thread, uint32_t function, uint32_t depth);
void zp_taps_exit_call(zp_thread *thread, uint32_t function, uint32_t depth);

/* Call for every span, tapped or not. `name` is an id in the recording, or 0. */
void zp_taps_enter_span(zp_thread *thread, uint32_t label, uint16_t name);
void zp_taps_exit_span(zp_thread *thread, uint32_t label);

#endif

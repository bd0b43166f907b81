/* The spans that a program marks itself: with zprof.h, or by building with --tap. Each thread has a
 * stack of those that are open. Signal-safe. */
#ifndef ZP_AGENT_OWN_SPANS_H
#define ZP_AGENT_OWN_SPANS_H

#include "abi/calls.h"
#include "features/spans/spans.h"
#include "zprof.h"

bool zp_own_spans_start(void);
void zp_own_spans_enrol(zp_thread *thread);

/* `scope` is the address of ZPROF_SPAN's variable. With NULL, an end is for the innermost span that
 * began with NULL. An end that matches nothing is ignored. */
void zp_own_span_begin(zprof_category asked, const char *name, const void *scope);
void zp_own_span_end(const void *scope);

/* For a function with ZP_CALL_FUNCTION_SPAN. One that `resumes` is not counted again. */
void zp_own_span_enter_call(zp_thread *thread, const zp_call_function *function, uint32_t depth,
                            bool resumes);
void zp_own_span_exit_call(zp_thread *thread, uint32_t depth);

/* Ends the spans whose variable lies below `stack_pointer`, where a longjmp or a catch goes. */
void zp_own_spans_unwind_to(uintptr_t stack_pointer);

/* Ends all that the calling thread has left open. */
void zp_own_spans_end_thread(zp_thread *thread);

#endif

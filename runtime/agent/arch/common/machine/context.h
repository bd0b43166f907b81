/* The registers of interrupted code, as a signal handler gets them. All is signal-safe. */
#ifndef ZP_AGENT_MACHINE_CONTEXT_H
#define ZP_AGENT_MACHINE_CONTEXT_H

#include "machine/frames.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* `number` is DWARF's, and below ZP_REGISTER_COUNT. */
uintptr_t zp_context_register(const ucontext_t *context, unsigned number);

/* Copies the registers that may hold a live pointer, and returns how many words that is. `*sp` is
 * where the live part of the stack starts. */
size_t zp_context_live_words(const ucontext_t *context, uintptr_t words[ZP_CONTEXT_WORDS],
                             uintptr_t *sp);

/* Whether the signal came as a system call returned. */
bool zp_context_is_after_system_call(const ucontext_t *context);

/* The rest is for a context that is just after a system call. */

long zp_context_call_result(const ucontext_t *context);

/* `index` is from 0 to 5. Without ZP_CALL_KEEPS_FIRST_ARGUMENT, the first holds the result. */
uintptr_t *zp_context_call_argument(ucontext_t *context, unsigned index);

/* A register that no system call preserves, or 0 if the processor has none. */
uint64_t zp_context_spare_word(const ucontext_t *context);

/* Returns -1 if the code does not show it. */
long zp_context_call_number(const ucontext_t *context);

/* Has the code make that call again when the handler returns. */
void zp_context_repeat_call(ucontext_t *context, long number);

/* After a stop the kernel may have stepped back to go on with a sleep through restart_syscall. If
 * so, this makes the context that of a call which has failed with EINTR, and returns true. */
bool zp_context_cancel_restart(ucontext_t *context);

#endif

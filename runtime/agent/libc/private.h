/* Functions that glibc exports but declares in no header. No hook or sanitizer takes these names,
 * so a call always reaches glibc. */
#ifndef ZP_AGENT_LIBC_PRIVATE_H
#define ZP_AGENT_LIBC_PRIVATE_H

#include <signal.h>

int __sigaction(int number, const struct sigaction *action, struct sigaction *old);
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);
int __cxa_at_quick_exit(void (*handler)(void *, int), void *binary);

#endif

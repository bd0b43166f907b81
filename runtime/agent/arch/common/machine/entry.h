/* Stubs that libc calls in place of main and of a thread's function. Each tells the agent where
 * libc called it from, which is where stacks start, and then jumps to the real function. It leaves
 * no frame, so the program's own backtraces do not change. */
#ifndef ZP_AGENT_ENTRY_H
#define ZP_AGENT_ENTRY_H

#include <stdint.h>

typedef struct {
    void *function;
    void *argument;
} zp_start_call;

int zp_enter_main(int argc, char **argv, char **envp);
/* Returns the real main. */
void *zp_main_entered(uintptr_t return_address);

void *zp_enter_thread(void *thread);
zp_start_call zp_thread_entered(void *slot, uintptr_t return_address);

#endif

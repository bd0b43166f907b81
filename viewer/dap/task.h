/* What /proc says of one thread of the program being debugged. */
#ifndef ZP_DAP_TASK_H
#define ZP_DAP_TASK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

bool zp_dap_task_has_sample_pending(pid_t tid);

/* Its CPU time, or 0 if that is unknown or the thread is gone. */
uint64_t zp_dap_task_cpu_ns(pid_t tid);

/* Whether it has done more than a single step since its CPU time was `cpu_ns`. */
bool zp_dap_task_has_moved_on(pid_t tid, uint64_t cpu_ns);

#endif

/* Each thread is a task: it is counted where it is created, and is a span from start to end. */
#ifndef ZP_AGENT_TASKS_H
#define ZP_AGENT_TASKS_H

#include "core/process/thread.h"

bool zp_tasks_start(void);
void zp_task_enrol(zp_thread *thread);

/* In the creator: before the new thread exists, and once it is known to. */
void zp_task_prepare(zp_thread *creator, zp_thread *created);
void zp_task_count(void *function);

/* In the thread itself. One that no hook saw being created has no span. */
void zp_task_begin(zp_thread *thread);
void zp_task_end(zp_thread *thread);

#endif

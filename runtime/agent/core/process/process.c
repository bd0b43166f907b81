#include "core/process/process.h"

#include "core/process/linkage.h"

zp_process_state *zp_process;
zp_allocator_facts zp_program_allocator;

bool zp_process_owns_recording(void) {
    return zp_process_stage_now() == ZP_PROCESS_RECORDING &&
           zp_syscall(SYS_getpid) == zp_process->pid;
}

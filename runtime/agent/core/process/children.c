#include "core/process/children.h"

#include "core/process/process.h"

#include <sys/resource.h>
#include <sys/wait.h>

static uint64_t cpu_ns_of(const struct rusage *usage) {
    return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * ZP_NS_PER_S +
           (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

static uint64_t all_children_ns(void) {
    struct rusage usage = {0};
    zp_syscall(SYS_getrusage, RUSAGE_CHILDREN, &usage);
    return cpu_ns_of(&usage);
}

void zp_children_start(void) {
    zp_process->other_children_ns = all_children_ns();
}

void zp_children_reap_own(long pid) {
    struct rusage usage = {0};
    zp_syscall(SYS_wait4, pid, NULL, __WALL, &usage);
    zp_process->other_children_ns += cpu_ns_of(&usage);
}

uint64_t zp_children_cpu_ns(void) {
    uint64_t others_ns = zp_process->other_children_ns, all_ns = all_children_ns();
    return all_ns > others_ns ? all_ns - others_ns : 0;
}

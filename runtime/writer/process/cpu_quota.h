/* How much CPU time a process's control group lets it use. */
#ifndef ZP_WRITER_PROCESS_CPU_QUOTA_H
#define ZP_WRITER_PROCESS_CPU_QUOTA_H

#include <stdint.h>

/* The tightest quota of its groups and their parents, in thousandths of a core, or 0 for none.
 * `groups_path` is a /proc/PID/cgroup, and `mount` the folder where groups of either version are.
 */
int64_t zp_cpu_quota_millicores(const char *groups_path, const char *mount);

#endif

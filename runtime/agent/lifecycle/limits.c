#include "lifecycle/limits.h"

#include "base/memory.h"
#include "core/process/process.h"
#include "core/record/recording.h"

#include <errno.h>

typedef struct {
    bool is_set;
    struct rlimit asked, given;
} widened_limit;

static widened_limit address_space, data;

static widened_limit *limit_of(int resource) {
    return resource == RLIMIT_AS ? &address_space : &data;
}

bool zp_limits_cover(int pid, int resource) {
    return (resource == RLIMIT_AS || resource == RLIMIT_DATA) &&
           (pid == 0 || pid == zp_syscall(SYS_getpid));
}

static rlim_t agent_bytes(int resource) {
    size_t count;
    const zp_mapping *mappings = zp_memory_mappings(&count);
    rlim_t bytes = resource == RLIMIT_AS ? zp_recording.size_bytes : 0;
    for (size_t i = 0; i < count; i++) bytes += mappings[i].size_bytes;
    return bytes;
}

static rlim_t widen(rlim_t limit, rlim_t extra_bytes, rlim_t ceiling) {
    if (limit >= ceiling) return limit;
    return ceiling - limit > extra_bytes ? limit + extra_bytes : ceiling;
}

static bool is_in_force(const widened_limit *limit, const struct rlimit *real) {
    return limit->is_set && real->rlim_cur == limit->given.rlim_cur &&
           real->rlim_max == limit->given.rlim_max;
}

static long set_limit(int resource, struct rlimit asked, rlim_t ceiling) {
    if (asked.rlim_cur > asked.rlim_max || zp_process_is_vfork_child())
        return zp_syscall(SYS_prlimit64, 0, resource, &asked, NULL);
    rlim_t extra_bytes = agent_bytes(resource);
    struct rlimit given = {.rlim_max = widen(asked.rlim_max, extra_bytes, ceiling)};
    given.rlim_cur = widen(asked.rlim_cur, extra_bytes, given.rlim_max);
    long error = zp_syscall(SYS_prlimit64, 0, resource, &given, NULL);
    if (!error) *limit_of(resource) = (widened_limit){true, asked, given};
    return error;
}

int zp_limits_change(int resource, const struct rlimit *wanted, struct rlimit *old) {
    struct rlimit real = {0};
    long error = zp_syscall(SYS_prlimit64, 0, resource, NULL, &real);
    const widened_limit *limit = limit_of(resource);
    struct rlimit seen = is_in_force(limit, &real) ? limit->asked : real;
    if (!error && wanted) error = set_limit(resource, *wanted, real.rlim_max);
    if (!error && old) *old = seen;
    if (error) errno = (int)-error;
    return error ? -1 : 0;
}

static void narrow(int resource) {
    const widened_limit *limit = limit_of(resource);
    struct rlimit real = {0};
    if (limit->is_set) zp_syscall(SYS_prlimit64, 0, resource, NULL, &real);
    if (is_in_force(limit, &real)) zp_syscall(SYS_prlimit64, 0, resource, &limit->asked, NULL);
}

void zp_limits_before_exec(void) {
    narrow(RLIMIT_AS);
    narrow(RLIMIT_DATA);
}

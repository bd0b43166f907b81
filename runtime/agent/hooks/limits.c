/* The calls that read and set limits on memory. In a 64-bit program the names with 64 are the same
 * calls. */
#include "lifecycle/limits.h"
#include "hooks/hook.h"

#define HOOK_LIMITS(get, set, change)                                                              \
    ZP_HOOK(int, get, (int resource, struct rlimit *old)) {                                        \
        return zp_limits_cover(0, resource) ? zp_limits_change(resource, NULL, old)                \
                                            : ZP_NEXT(get)(resource, old);                         \
    }                                                                                              \
    ZP_HOOK(int, set, (int resource, const struct rlimit *wanted)) {                               \
        return zp_limits_cover(0, resource) ? zp_limits_change(resource, wanted, NULL)             \
                                            : ZP_NEXT(set)(resource, wanted);                      \
    }                                                                                              \
    ZP_HOOK(int, change,                                                                           \
            (int pid, int resource, const struct rlimit *wanted, struct rlimit *old)) {            \
        return zp_limits_cover(pid, resource) ? zp_limits_change(resource, wanted, old)            \
                                              : ZP_NEXT(change)(pid, resource, wanted, old);       \
    }

HOOK_LIMITS(getrlimit, setrlimit, prlimit)
HOOK_LIMITS(getrlimit64, setrlimit64, prlimit64)

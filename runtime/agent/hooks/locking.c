/* mlockall would fill the agent's sparse tables, or fail because of their size. */
#include "base/maps.h"
#include "base/memory.h"
#include "core/record/recording.h"
#include "hooks/hook.h"

#include <errno.h>
#include <sys/mman.h>

typedef struct {
    int flags; /* for mlock2 */
    long error;
} locking;

/* The agent's mappings have flags of their own, so none shares a region with the program's. */
static bool is_agents(const zp_region *region) {
    return zp_memory_holds(region->start) ||
           region->start - (uintptr_t)zp_recording.header < zp_recording.size_bytes;
}

static bool lock_region(const zp_region *region, void *context) {
    locking *state = context;
    bool is_kernels = region->path[0] == '[' && region->path[1] == 'v'; /* [vdso], [vvar] */
    if (region->readable && !is_kernels && !is_agents(region))
        state->error =
            zp_syscall(SYS_mlock2, region->start, region->end - region->start, state->flags);
    return !state->error;
}

ZP_HOOK(int, mlockall, (int flags)) {
    if (!zp_recording.header || !(flags & MCL_CURRENT)) return ZP_NEXT(mlockall)(flags);
    locking state = {.flags = flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0};
    if (!zp_maps_visit(lock_region, &state)) return ZP_NEXT(mlockall)(flags);
    if (state.error) {
        zp_syscall(SYS_munlockall);
        errno = (int)-state.error;
        return -1;
    }
    return flags & MCL_FUTURE ? ZP_NEXT(mlockall)(flags & ~MCL_CURRENT) : 0;
}

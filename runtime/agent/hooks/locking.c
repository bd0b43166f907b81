/* mlockall would fill the agent's sparse tables, or fail because of their size. */
#include "base/maps.h"
#include "base/memory.h"
#include "core/record/recording.h"
#include "hooks/hook.h"

#include <errno.h>
#include <sys/mman.h>

typedef struct {
    bool fills;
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
    if (!region->readable || is_kernels || is_agents(region)) return true;
    size_t size_bytes = region->end - region->start;
    state->error = zp_syscall(SYS_mlock2, region->start, size_bytes, MLOCK_ONFAULT);
    /* mlockall does not mind a page that it cannot fill, such as a guard or one past a file's end.
     */
    if (!state->error && state->fills) zp_syscall(SYS_mlock2, region->start, size_bytes, 0);
    return !state->error;
}

ZP_HOOK(int, mlockall, (int flags)) {
    if (!zp_recording.header || !(flags & MCL_CURRENT)) return ZP_NEXT(mlockall)(flags);
    locking state = {.fills = !(flags & MCL_ONFAULT)};
    if (!zp_maps_visit(lock_region, &state)) return ZP_NEXT(mlockall)(flags);
    if (state.error) {
        zp_syscall(SYS_munlockall);
        errno = (int)-state.error;
        return -1;
    }
    return flags & MCL_FUTURE ? ZP_NEXT(mlockall)(flags & ~MCL_CURRENT) : 0;
}

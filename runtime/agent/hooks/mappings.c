/* glibc's malloc, threads and loader map memory by inner names, so these see only the program's
 * calls and those of other allocators. */
#include "hooks/mappings.h"

#include "features/footprint/footprint.h"
#include "features/mappings/mappings.h"
#include "hooks/hook.h"

#include <sys/mman.h>

#define CALLER __builtin_return_address(0)

static uintptr_t end_of(uintptr_t start, size_t size_bytes) {
    return start + zp_round_up(size_bytes, ZP_PAGE_BYTES);
}

static void note_map(long result, size_t size_bytes, int protection, int flags,
                     const void *caller) {
    if (result == -1 || !zp_mappings_watch(caller)) return;
    zp_mappings_add((uintptr_t)result, end_of((uintptr_t)result, size_bytes),
                    !(flags & MAP_ANONYMOUS)  ? ZP_MAPPING_FILE
                    : protection == PROT_NONE ? ZP_MAPPING_RESERVED
                                              : ZP_MAPPING_ANONYMOUS);
}

static void note_protection(long result, uintptr_t start, size_t size_bytes, int protection,
                            const void *caller) {
    if (result == 0 && zp_mappings_watch(caller))
        zp_mappings_protect(start, end_of(start, size_bytes), protection != PROT_NONE);
}

/* The pages that a call is about to give up. Its serial is 0 if none of them is counted. */
static zp_extent before_release(uintptr_t start, size_t size_bytes, const void *caller) {
    zp_extent old = {start, end_of(start, size_bytes), .kind = ZP_MAPPING_ANONYMOUS};
    if (zp_mappings_watch(caller)) old.serial = zp_mappings_serial();
    if (old.serial) zp_footprint_before_release(size_bytes);
    return old;
}

static void note_unmap(long result, zp_extent old) {
    if (result == 0) zp_mappings_remove(old.start, old.end, old.serial);
}

static zp_extent before_remap(uintptr_t start, size_t size_bytes, const void *caller) {
    zp_extent old = before_release(start, size_bytes, caller), known;
    if (old.serial && zp_mappings_find(start, start + 1, &known))
        old.kind = known.kind;
    else
        old.serial = 0;
    return old;
}

/* As with realloc, all of the new mapping belongs to the path that remapped it. */
static void note_remap(long result, zp_extent old, size_t size_bytes, int flags) {
    if (result == -1 || !old.serial) return;
    if (!(flags & MREMAP_DONTUNMAP)) zp_mappings_remove(old.start, old.end, old.serial);
    zp_mappings_add((uintptr_t)result, end_of((uintptr_t)result, size_bytes), old.kind);
}

#define HOOK_MMAP(name)                                                                            \
    ZP_HOOK(void *, name,                                                                          \
            (void *hint, size_t size_bytes, int protection, int flags, int fd, off_t offset)) {    \
        void *start = ZP_NEXT(name)(hint, size_bytes, protection, flags, fd, offset);              \
        note_map((long)start, size_bytes, protection, flags, CALLER);                              \
        return start;                                                                              \
    }

HOOK_MMAP(mmap)
HOOK_MMAP(mmap64)

ZP_HOOK(int, munmap, (void *start, size_t size_bytes)) {
    zp_extent old = before_release((uintptr_t)start, size_bytes, CALLER);
    int result = ZP_NEXT(munmap)(start, size_bytes);
    note_unmap(result, old);
    return result;
}

ZP_HOOK(void *, mremap,
        (void *start, size_t old_bytes, size_t new_bytes, int flags, void *target)) {
    zp_extent old = before_remap((uintptr_t)start, old_bytes, CALLER);
    void *moved = ZP_NEXT(mremap)(start, old_bytes, new_bytes, flags, target);
    note_remap((long)moved, old, new_bytes, flags);
    return moved;
}

ZP_HOOK(int, mprotect, (void *start, size_t size_bytes, int protection)) {
    int result = ZP_NEXT(mprotect)(start, size_bytes, protection);
    note_protection(result, (uintptr_t)start, size_bytes, protection, CALLER);
    return result;
}

long zp_call_on_mappings(long (*next)(long, long, long, long, long, long, long), long number,
                         const long arguments[6], const void *caller) {
    uintptr_t start = (uintptr_t)arguments[0];
    size_t size_bytes = (size_t)arguments[1];
    zp_extent old = {0};
    if (number == SYS_munmap) old = before_release(start, size_bytes, caller);
    if (number == SYS_mremap) old = before_remap(start, size_bytes, caller);
    long result = next(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                       arguments[5]);
    int third = (int)arguments[2], flags = (int)arguments[3];
    if (number == SYS_mmap) note_map(result, size_bytes, third, flags, caller);
    if (number == SYS_munmap) note_unmap(result, old);
    if (number == SYS_mremap) note_remap(result, old, (size_t)arguments[2], flags);
    if (number == SYS_mprotect) note_protection(result, start, size_bytes, third, caller);
    return result;
}

/* Like sbrk itself, this is for one thread at a time. */
static void note_break(uintptr_t from, uintptr_t to, const void *caller) {
    if (from == to || !zp_mappings_watch(caller)) return;
    if (to > from)
        zp_mappings_add(from, to, ZP_MAPPING_BREAK);
    else
        zp_mappings_remove(to, from, zp_mappings_serial());
}

ZP_HOOK(void *, sbrk, (intptr_t change_bytes)) {
    void *old = ZP_NEXT(sbrk)(change_bytes);
    if ((intptr_t)old != -1)
        note_break((uintptr_t)old, (uintptr_t)old + (uintptr_t)change_bytes, CALLER);
    return old;
}

ZP_HOOK(int, brk, (void *end)) {
    uintptr_t old = (uintptr_t)zp_syscall(SYS_brk, 0);
    int result = ZP_NEXT(brk)(end);
    if (result == 0) note_break(old, (uintptr_t)zp_syscall(SYS_brk, 0), CALLER);
    return result;
}

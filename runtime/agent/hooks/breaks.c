/* glibc's malloc moves the break by an inner name, so these see only the program's own calls. */
#include "features/snapshot/breaks.h"
#include "hooks/hook.h"

ZP_HOOK(void *, sbrk, (intptr_t change_bytes)) {
    void *old = ZP_NEXT(sbrk)(change_bytes);
    if (change_bytes && (intptr_t)old != -1)
        zp_break_moved((uintptr_t)old, (uintptr_t)old + (uintptr_t)change_bytes);
    return old;
}

ZP_HOOK(int, brk, (void *end)) {
    uintptr_t old = (uintptr_t)zp_syscall(SYS_brk, 0);
    int result = ZP_NEXT(brk)(end);
    if (result == 0) zp_break_moved(old, (uintptr_t)zp_syscall(SYS_brk, 0));
    return result;
}

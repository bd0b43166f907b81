/* A library that is opened apart from the program binds straight to a libc, past every hook, so the
 * profile must say that it has a gap. Both hooks end in a jump: the loader picks the search path by
 * the return address. */
#include "core/process/process.h"
#include "core/record/names.h"
#include "hooks/hook.h"

#include <dlfcn.h>
#include <stdatomic.h>

__attribute__((noinline)) static void note_isolated_library(void) {
    static _Atomic long noted_pid;
    long pid = zp_syscall(SYS_getpid);
    if (zp_process_records() && atomic_exchange(&noted_pid, pid) != pid)
        zp_record_note("a library was opened with RTLD_DEEPBIND or dlmopen, which hides its "
                       "allocations and frees; open it with a plain dlopen to count them");
}

ZP_HOOK(void *, dlopen, (const char *file, int mode)) {
    if (mode & RTLD_DEEPBIND) note_isolated_library();
    return ZP_NEXT(dlopen)(file, mode);
}

ZP_HOOK(void *, dlmopen, (Lmid_t space, const char *file, int mode)) {
    if (space != LM_ID_BASE || mode & RTLD_DEEPBIND) note_isolated_library();
    return ZP_NEXT(dlmopen)(space, file, mode);
}

/* The agent's side of abi/attach.h. An agent that is loaded late is in nobody's scope, so the
 * program's calls are diverted to its hooks by hand. */
#include "abi/attach.h"

#include "base/settings.h"
#include "base/text.h"
#include "core/process/linkage.h"
#include "core/process/process.h"
#include "core/record/recording.h"
#include "core/signal/signal.h"
#include "features/attach/attach.h"
#include "features/sample/clocks.h"
#include "hooks/shared/relays.h"
#include "libc/symbols.h"
#include "lifecycle/ending.h"
#include "lifecycle/start.h"

#include <errno.h>
#include <link.h>
#include <string.h>

#define VARIABLE_LIMIT 64

static bool is_any(const char *name) {
    (void)name;
    return true;
}

/* The handler of ZP_SIGNAL stays, since a last signal may come at any time, and so do the hooks
 * that show the program its own action and masks. */
static bool shares_signal(const char *name) {
    return strstr(name, "sig") || strstr(name, "_create") ||
           (strstr(name, "exec") && !strstr(name, "_exec") && !zp_after_prefix(name, "PQ"));
}

/* It is a callback only to run under the loader's lock. */
static int start_linkage(struct dl_phdr_info *unused, size_t size, void *context) {
    (void)unused, (void)size, (void)context;
    zp_program_allocator = zp_linkage_start();
    return 1;
}

static long start(zp_attach_request *request) {
    char *variables[VARIABLE_LIMIT + 1] = {0}, *next = request->text;
    for (size_t i = 0; i < VARIABLE_LIMIT && *next; next += strlen(next) + 1) variables[i++] = next;
    if (zp_recording.path[0]) return -EBUSY;
    dl_iterate_phdr(start_linkage, NULL);
    long error = zp_agent_start_attached(variables);
    if (error) return error;
    static bool watches_exit;
    if (!watches_exit) {
        watches_exit = true;
        zp_ending_after_exit();
        zp_ending_after_quick_exit();
    }
    zp_symbols_divert(is_any);
    zp_relays_cover_prefixed_allocators();
    zp_text path = ZP_TEXT(request->text);
    zp_text_add(&path, zp_recording.path);
    return 0;
}

static long wake(const uint32_t *tids) {
    for (; *tids && zp_process_owns_recording(); tids++) zp_attach_wake(*tids);
    return 0;
}

static long unblock(uint64_t *mask) {
    if (!zp_process_owns_recording()) return 0;
    *mask = zp_signal_take_over(*mask);
    zp_attach_wake((uint32_t)zp_syscall(SYS_gettid));
    return 0;
}

static long carry_out(zp_attach_request *request) {
    if (request->version != ZP_ATTACH_VERSION) return -EPROTO;
    switch (request->command) {
    case ZP_ATTACH_START:
        return start(request);
    case ZP_ATTACH_WAKE:
        return wake(request->tids);
    case ZP_ATTACH_UNBLOCK:
        return unblock((uint64_t *)request->mask_address);
    case ZP_ATTACH_DETACH:
        zp_process_detach();
        if (zp_process) zp_symbols_divert(shares_signal);
        zp_relays_uncover_prefixed_allocators();
        return 0;
    case ZP_ATTACH_RELEASE:
        return zp_agent_release();
    default:
        return -EPROTO;
    }
}

/* A signal that is pending does as well, and must come first: this one would merge with it, and the
 * kernel drops that of a timer which has been changed since. */
static void call_back(void) {
    siginfo_t info = {.si_signo = ZP_SIGNAL, .si_code = SI_QUEUE};
    info.si_ptr = (void *)ZP_CONTROL_TAG;
    zp_change_signal_mask(SIG_UNBLOCK, ZP_SIGNAL_BIT(ZP_SIGNAL));
    zp_syscall(SYS_rt_tgsigqueueinfo, zp_syscall(SYS_getpid), zp_syscall(SYS_gettid), ZP_SIGNAL,
               &info);
}

ZP_EXPORT void zp_attach_run(zp_attach_request *request) __asm__(ZP_ATTACH_FUNCTION);

void zp_attach_run(zp_attach_request *request) {
    /* A call whose zprof has died may still be running. A forked child is not bound by it. */
    static _Atomic long busy_pid;
    int host_errno = errno;
    long pid = zp_syscall(SYS_getpid);
    request->error = EAGAIN;
    if (atomic_exchange(&busy_pid, pid) != pid) {
        request->error = (int32_t)-carry_out(request);
        if (zp_is_recording(zp_self)) zp_clocks_put_off(zp_self);
        busy_pid = 0;
    }
    errno = host_errno;
    call_back();
}

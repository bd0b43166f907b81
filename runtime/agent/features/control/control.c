/* Anyone who can write the recording can change the mailbox at any moment, so a request is copied
 * once and only the copy is checked and used. */
#include "features/control/control.h"

#include "abi/control.h"
#include "core/process/pause.h"
#include "core/process/process.h"
#include "core/process/thread.h"
#include "core/record/recording.h"
#include "core/signal/system_call.h"
#include "features/heap/heap.h"
#include "features/snapshot/snapshot.h"
#include "features/snapshot/stop.h"

#include <errno.h>

static uint32_t carry_out(const zp_control_request *request, const ucontext_t *context) {
    switch (request->command) {
    case ZP_CONTROL_START:
    case ZP_CONTROL_STOP:
        zp_pause_set(request->command == ZP_CONTROL_STOP);
        return zp_is_paused() == (request->command == ZP_CONTROL_STOP);
    case ZP_CONTROL_SNAPSHOT:
        return zp_snapshot_take(request->title, context);
    case ZP_CONTROL_DELETE_SNAPSHOT:
        return zp_snapshot_delete(request->uid);
    case ZP_CONTROL_EXACT:
    case ZP_CONTROL_LIGHT:
        return zp_heap_set_exact(request->command == ZP_CONTROL_EXACT);
    default:
        return 0;
    }
}

static bool answer_request(const ucontext_t *context) {
    if (!zp_process_records() || !zp_process_owns_recording()) return false;
    zp_control_mailbox *mailbox = &zp_recording.header->control;
    if (!atomic_exchange(&mailbox->is_pending, 0)) return false;
    zp_control_request request = mailbox->request;
    atomic_signal_fence(memory_order_seq_cst); /* or the compiler may read the mailbox again */
    request.title[sizeof request.title - 1] = '\0';
    mailbox->result = carry_out(&request, context);
    mailbox->answered_serial = request.serial;
    return true;
}

bool zp_control_take_signal(const siginfo_t *info, ucontext_t *context) {
    if (info->si_code != SI_QUEUE || (uintptr_t)info->si_ptr != ZP_CONTROL_TAG) return false;
    answer_request(context);
    if (context) zp_system_call_restart(context, &(zp_system_call){0});
    return true;
}

ZP_EXPORT int zp_control_run(const zp_control_thread *threads,
                             size_t count) __asm__(ZP_CONTROL_FUNCTION);

int zp_control_run(const zp_control_thread *threads, size_t count) {
    int host_errno = errno;
    zp_world_note_held(threads, count);
    bool was_pending = answer_request(NULL);
    zp_world_note_held(NULL, 0);
    errno = host_errno;
    return was_pending;
}

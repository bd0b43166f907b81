#include "features/attach/roots.h"

#include "core/process/linkage.h"
#include "core/unwind/modules.h"
#include "core/unwind/rules.h"
#include "core/unwind/walker.h"

#include <pthread.h>

#define FRAME_LIMIT 4096

/* The outermost frames are clone and start_thread, or _start and two of libc's. */
#define THREAD_ROOT_DEPTH 1
#define MAIN_ROOT_DEPTH 2

/* Until its function is called, and once that has returned, a thread is only in these. */
static bool is_runtime(uintptr_t pc, const zp_module *libc) {
    const zp_module *module = zp_module_at(pc - 1);
    return zp_is_agent_code(pc) || module == libc || (module && module->is_loader);
}

void zp_roots_find_own(const zp_thread *thread) {
    zp_walker walker = zp_walker_above(thread, __builtin_frame_address(0));
    uintptr_t outer[MAIN_ROOT_DEPTH + 2] = {0}; /* the outermost first */
    zp_step step = ZP_STEP_DONE;
    for (size_t depth = 0; depth < FRAME_LIMIT && step <= ZP_STEP_GUESSED; depth++) {
        for (size_t i = MAIN_ROOT_DEPTH + 1; i > 0; i--) outer[i] = outer[i - 1];
        outer[0] = walker.pc;
        step = zp_walker_step(&walker, zp_rule_for(walker.pc));
    }
    const zp_module *libc = zp_module_at((uintptr_t)pthread_self);
    if (step != ZP_STEP_OUTERMOST || !libc) return;
    size_t root = zp_module_at(outer[0]) == libc ? THREAD_ROOT_DEPTH : MAIN_ROOT_DEPTH;
    if (zp_module_at(outer[root]) == libc && !is_runtime(outer[root + 1], libc))
        zp_rules_add_root(outer[root]);
}

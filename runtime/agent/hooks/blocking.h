/* How to hook a call that may block. After it the history looks at the clock. Where the call is
 * sure not to block, the hook is a test and a tail call. */
#ifndef ZP_AGENT_BLOCKING_H
#define ZP_AGENT_BLOCKING_H

#include "base/now.h"
#include "core/process/thread.h"
#include "core/signal/system_call.h"
#include "features/history/history.h"
#include "features/waits/waits.h"
#include "hooks/hook.h"
#include "machine/stacks.h"

/* The value of `call`, which is measured as a wait in the function `name`. */
#define ZP_WAITING(name, kind, call)                                                               \
    ({                                                                                             \
        zp_wait this_wait = zp_wait_begin(name, kind);                                             \
        __auto_type call_result = (call);                                                          \
        zp_history_wake();                                                                         \
        zp_wait_end(&this_wait);                                                                   \
        call_result;                                                                               \
    })

/* The value of `call`, which after a signal of the agent's goes on with the rest of its timeout. */
#define ZP_RESUMABLE(system_call, first_argument, call)                                            \
    ({                                                                                             \
        zp_timed_call this_call = {                                                                \
            &this_call, system_call, (uintptr_t)(first_argument), zp_now_ns(), {0}};               \
        zp_timed_call *outer_call = zp_local.timed_call;                                           \
        zp_local.timed_call = &this_call;                                                          \
        __auto_type resumed_result = (call);                                                       \
        zp_local.timed_call = outer_call;                                                          \
        zp_history_wake();                                                                         \
        resumed_result;                                                                            \
    })

/* A hook whose body, which follows, runs only if `condition` holds. The body is a function of its
 * own, so that the other path saves no registers and leaves no frame. */
#define ZP_HOOK_IF(condition, result, name, parameters, arguments)                                 \
    ZP_DECLARE_NEXT(result, name, parameters);                                                     \
    __attribute__((noinline)) static result watched_##name parameters;                             \
    __attribute__((noinline)) static result unwatched_##name parameters {                          \
        return ZP_NEXT(name) arguments;                                                            \
    }                                                                                              \
    ZP_REPLACE(result, name, parameters) {                                                         \
        if (unlikely(condition)) {                                                                 \
            zp_tidy_before_blocking();                                                             \
            return watched_##name arguments;                                                       \
        }                                                                                          \
        __auto_type next = ZP_NEXT_IF_KNOWN(name);                                                 \
        return likely(next) ? next arguments : unwatched_##name arguments;                         \
    }                                                                                              \
    static result watched_##name parameters

#define ZP_HOOK_BLOCKING_IF(condition, kind, result, name, parameters, arguments)                  \
    ZP_HOOK_IF(condition, result, name, parameters, arguments) {                                   \
        if (zp_waits_are_on) return ZP_WAITING(#name, ZP_WAIT_##kind, ZP_NEXT(name) arguments);    \
        result call_result = ZP_NEXT(name) arguments;                                              \
        zp_history_wake();                                                                         \
        return call_result;                                                                        \
    }

#define ZP_HOOK_BLOCKING(...) ZP_HOOK_BLOCKING_IF(true, __VA_ARGS__)

#endif

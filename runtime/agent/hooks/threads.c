/* Meets main and each thread before its function runs. */
#include "lifecycle/threads.h"
#include "core/signal/signal.h"
#include "core/unwind/rules.h"
#include "features/spans/tasks.h"
#include "hooks/hook.h"

#include <pthread.h>
#include <threads.h>

typedef int main_function(int, char **, char **);

static main_function *program_main;

void *zp_main_entered(uintptr_t return_address) {
    zp_rules_add_root(return_address);
    return (void *)program_main;
}

ZP_HOOK(int, __libc_start_main,
        (main_function * main, int argc, char **argv, void *init, void *fini, void *loader_fini,
         void *stack_end)) {
    program_main = main;
    return ZP_NEXT(__libc_start_main)(zp_enter_main, argc, argv, init, fini, loader_fini,
                                      stack_end);
}

static size_t stack_bytes_of(const pthread_attr_t *attributes) {
    size_t size_bytes = 0;
    pthread_attr_t defaults;
    if (!attributes) pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size_bytes);
    return size_bytes;
}

/* The value of `call`. A thread without a slot inherits the real mask, so that must be the one the
 * program asked for. */
#define UNRECORDED(call)                                                                           \
    ({                                                                                             \
        bool is_held = zp_signal_begin_wait(false);                                                \
        int created = (call);                                                                      \
        if (is_held) zp_signal_end_wait();                                                         \
        created;                                                                                   \
    })

ZP_HOOK(int, pthread_create,
        (pthread_t * id, const pthread_attr_t *attributes, void *(*function)(void *),
         void *argument)) {
    zp_thread *thread =
        zp_thread_prepare((zp_start_call){(void *)function, argument}, stack_bytes_of(attributes));
    if (!thread) return UNRECORDED(ZP_NEXT(pthread_create)(id, attributes, function, argument));
    int error = ZP_NEXT(pthread_create)(id, attributes, zp_enter_thread, thread);
    if (error)
        zp_thread_abandon(thread);
    else
        zp_task_count((void *)function);
    return error;
}

ZP_HOOK(int, thrd_create, (thrd_t * id, thrd_start_t function, void *argument)) {
    zp_thread *thread =
        zp_thread_prepare((zp_start_call){(void *)function, argument}, stack_bytes_of(NULL));
    if (!thread) return UNRECORDED(ZP_NEXT(thrd_create)(id, function, argument));
    int result = ZP_NEXT(thrd_create)(id, (thrd_start_t)(void *)zp_enter_thread, thread);
    if (result != thrd_success)
        zp_thread_abandon(thread);
    else
        zp_task_count((void *)function);
    return result;
}

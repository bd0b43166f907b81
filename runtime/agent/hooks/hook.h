/* How to write a hook. The files directly in this folder are compiled twice: for libzprof.so, where
 * a hook takes the function's own name, and for libzprof.a, where the linker wraps the function.
 *
 *   ZP_HOOK(int, close, (int fd)) { return ZP_NEXT(close)(fd); }
 */
#ifndef ZP_AGENT_HOOK_H
#define ZP_AGENT_HOOK_H

#include "base/system.h"

#ifdef ZP_STATIC_AGENT

#define ZP_HOOK_SYMBOL(name) "__wrap_" #name
#define ZP_DECLARE_NEXT(result, name, parameters) result __real_##name parameters
#define ZP_NEXT(name) __real_##name
#define ZP_NEXT_IF_KNOWN(name) (&__real_##name)
#define ZP_NEXT_IS_LIBC(name) true

#else

typedef struct {
    _Atomic(void *) function;
    const char *name;
    bool is_libc;
} __attribute__((aligned(32))) zp_next_function;

/* Looks for a function that was not there at the start. Not signal-safe. */
void *zp_next_look_up(zp_next_function *next);

ZP_INLINE void *zp_next_address(zp_next_function *next) {
    void *function = next->function;
    return likely(function) ? function : zp_next_look_up(next);
}

#define ZP_HOOK_SYMBOL(name) #name
/* All of these lie in one section, so that the agent's start can fill them. */
#define ZP_DECLARE_NEXT(result, name, parameters)                                                  \
    typedef result zp_type_of_##name parameters;                                                   \
    __attribute__((section("zp_next"), used)) static zp_next_function zp_next_##name = {           \
        NULL, #name, false}
/* The function that the program would have called, or NULL if no library has it. */
#define ZP_NEXT(name) ((zp_type_of_##name *)zp_next_address(&zp_next_##name))
/* The same without a search: NULL until it has been found. */
#define ZP_NEXT_IF_KNOWN(name) ((zp_type_of_##name *)zp_next_##name.function)
/* A library may have a function of its own by such a name as pause or select, with any parameters
 * and result. Only a tail call is safe then. */
#define ZP_NEXT_IS_LIBC(name) (zp_next_##name.is_libc)

#endif

/* A hook that does not forward to the function of the same name. */
#define ZP_REPLACE(result, name, parameters)                                                       \
    ZP_EXPORT result zp_hook_##name parameters __asm__(ZP_HOOK_SYMBOL(name));                      \
    result zp_hook_##name parameters

#define ZP_HOOK(result, name, parameters)                                                          \
    ZP_DECLARE_NEXT(result, name, parameters);                                                     \
    ZP_REPLACE(result, name, parameters)

#endif

/* C++ symbols as text, by LLVM's demangler, in bounded memory and time.
 *
 * A symbol refers back to its own parts, so 300 bytes of it can stand for gigabytes of text.
 * Any thread may call these. They take over SIGVTALRM, so they are not for the agent. */
#ifndef ZP_DEMANGLE_DEMANGLE_H
#define ZP_DEMANGLE_DEMANGLE_H

#include <stdbool.h>

/* As much as a profile's string can hold. */
#define ZP_DEMANGLED_MAX_BYTES 65536

/* The parts of `int app::Box<T>::get<U>(long) const`. All but the first are for functions only. */
typedef enum {
    ZP_DEMANGLE_WHOLE,
    ZP_DEMANGLE_NAME,        /* app::Box<T>::get<U> */
    ZP_DEMANGLE_SCOPE,       /* app::Box<T> */
    ZP_DEMANGLE_BASE_NAME,   /* get */
    ZP_DEMANGLE_PARAMETERS,  /* (long) */
    ZP_DEMANGLE_RETURN_TYPE, /* int; only a template's symbol has one */
} zp_demangle_part;

typedef struct {
    char *text;  /* for free(); NULL if the symbol cannot be read or has no such part */
    bool is_cut; /* the text is only the start */
    bool is_constructor_or_destructor;
} zp_demangled;

zp_demangled zp_demangle(const char *symbol, zp_demangle_part part);

/* A name for a symbol whose own is cut: "app::Box<...>::get". For free(), or NULL. */
char *zp_demangle_outline(const char *symbol);

#endif

/* C++ symbols in readable form. */
#ifndef ZP_PASS_SOURCE_SYMBOLS_H
#define ZP_PASS_SOURCE_SYMBOLS_H

#include <stdbool.h>

/* For free(); NULL if it is not a C++ symbol. One too long to print comes as "Box<...>::get()". */
char *zp_symbol_readable(const char *symbol);

bool zp_symbol_is_constructor_or_destructor(const char *symbol);

#endif

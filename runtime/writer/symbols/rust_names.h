/* Rust's names, in its legacy mangling and in v0. */
#ifndef ZP_WRITER_RUST_NAMES_H
#define ZP_WRITER_RUST_NAMES_H

#include "writer/symbols/names.h"

/* Returns false if the symbol is not Rust's. */
bool zp_rust_names(zp_pool *pool, const char *symbol, zp_symbol_names *names);

/* Whether a source file, or failing that a name, is of Rust's standard library. */
bool zp_rust_is_library_path(const char *path);
bool zp_rust_is_library(const zp_symbol_names *names, const char *path);

#endif

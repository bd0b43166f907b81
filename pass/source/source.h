/* What the source says of a function: where it is, whose it is, and whether a glob names it. */
#ifndef ZP_PASS_SOURCE_SOURCE_H
#define ZP_PASS_SOURCE_SOURCE_H

#include "ir/ir.h"

#include <limits.h>

typedef struct {
    const char *symbol;
    char file[PATH_MAX]; /* without debug information, the module's own source file */
    unsigned line;       /* 0 without debug information */
    bool is_system;      /* it comes from a system header */
} zp_source_function;

/* The name of a file of the debug information, with its folder. */
void zp_source_file_name(LLVMMetadataRef file, char path[PATH_MAX]);

void zp_source_describe(const zp_unit *unit, LLVMValueRef function, zp_source_function *source);

/* The zp_type_site_key of a debug location in `function`. */
uint64_t zp_source_site_key(LLVMValueRef function, LLVMMetadataRef location);

/* Whether the compiler made `function` up, as glue that the source has no name for: a thunk, the
 * initializer of a file's globals, a variant of a constructor that only calls another. */
bool zp_source_is_glue(const zp_unit *unit, LLVMValueRef function);

/* Its name with scopes but no template arguments or parameters, for free(); NULL if not mangled. */
char *zp_source_short_name(const zp_source_function *source);

/* A glob matches the symbol; the name, with any of its scopes left off the front and with or
 * without template arguments and parameters; or the file, with any of its folders left off. */
bool zp_source_matches(const zp_source_function *source, const char *glob);

#endif

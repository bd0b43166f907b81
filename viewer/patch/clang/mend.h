/* The way into this folder, which is built only where libclang's headers are installed. */
#ifndef ZP_PATCH_CLANG_MEND_H
#define ZP_PATCH_CLANG_MEND_H

#include "analysis/advice/advice.h"
#include "patch/sources/texts.h"

typedef struct {
    char *folder; /* the working folder */
    zp_texts sources;
    zp_insertions insertions;
    /* For each piece of advice with a fix that is not made: why, to follow "because". */
    zp_strings refusals;
    bool *is_applied; /* for each piece: it is refused because the source has it by now */
    bool is_stale;    /* some file has changed since the build */
} zp_patch;

/* `patch` has its folder, and a NULL for each refusal. Fails if libclang cannot be loaded. */
bool zp_mend(const zp_selection *mine, const zp_advice_list *advice, zp_patch *patch,
             ecoprof_error *error);

#endif

/* The patch: those fixes that the compiler has proved, and that libclang shows can be written down
 * without changing anything else. It reads the sources where they were built, and writes nothing.
 */
#ifndef ZP_PATCH_PATCH_H
#define ZP_PATCH_PATCH_H

#include "patch/clang/mend.h"

/* If the tooling is missing it fails, and refuses every fix. Free the patch in either case. Advice
 * without a fix needs no tooling. */
bool zp_patch_make(const zp_selection *mine, const zp_advice_list *advice, zp_patch *patch,
                   ecoprof_error *error);
bool zp_patch_has(const zp_patch *patch, const zp_advice_list *advice, size_t index);
void zp_patch_free(zp_patch *patch);

#endif

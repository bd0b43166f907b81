/* What of the patch does not need libclang. */
#include "patch/patch.h"

#include <unistd.h>

static bool mend(const zp_selection *mine, const zp_advice_list *advice, zp_patch *patch,
                 ecoprof_error *error) {
    if (!patch->folder)
        return ecoprof_fail(error, "the working folder is gone; go to that of the sources");
#ifdef ZPROF_PATCH
    return zp_mend(mine, advice, patch, error);
#else
    (void)mine, (void)advice;
    return ecoprof_fail(
        error, "this zprof was built without --patch; install libclang-dev, and build it again");
#endif
}

bool zp_patch_make(const zp_selection *mine, const zp_advice_list *advice, zp_patch *patch,
                   ecoprof_error *error) {
    *patch = (zp_patch){.folder = getcwd(NULL, 0),
                        .is_applied = zp_allocate(advice->count, sizeof(bool))};
    bool has_fix = false;
    for (size_t i = 0; i < advice->count; i++) {
        ZP_PUSH(&patch->refusals, NULL);
        has_fix |= advice->items[i].fix.kind != ZP_FIX_NONE;
    }
    if (!has_fix || mend(mine, advice, patch, error)) return true;
    for (size_t i = 0; i < advice->count; i++)
        if (advice->items[i].fix.kind != ZP_FIX_NONE)
            patch->refusals.items[i] = zp_format("%s", error->message);
    return false;
}

bool zp_patch_has(const zp_patch *patch, const zp_advice_list *advice, size_t index) {
    return advice->items[index].fix.kind != ZP_FIX_NONE && !patch->refusals.items[index];
}

void zp_patch_free(zp_patch *patch) {
    zp_texts_free(&patch->sources);
    zp_strings_free(&patch->refusals);
    free(patch->insertions.items);
    free(patch->is_applied);
    free(patch->folder);
}

/* Takes the place of editor.c in a build without libedit. */
#include "console/editor.h"

const zp_editor *zp_editor_open(zp_completion *complete) {
    (void)complete;
    return NULL;
}

#include "actions/symbol_folders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool check_readable(const char *folder, const char *option, ecoprof_error *error) {
    return access(folder, R_OK) == 0 ||
           ecoprof_fail(error, "cannot read %s: %s; check %s", folder, strerror(errno), option);
}

char **zp_symbol_folders_from(const zp_arguments *arguments, ecoprof_error *error) {
    const char *root = zp_arguments_text(arguments, ZP_OPTION_SYSROOT);
    if (root && !check_readable(root, "--sysroot", error)) return NULL;
    char **folders = zp_arguments_all(arguments, ZP_OPTION_SYMBOLS);
    for (char **folder = folders; *folder; folder++) {
        if (check_readable(*folder, "--symbols", error)) continue;
        free((void *)folders);
        return NULL;
    }
    return folders;
}

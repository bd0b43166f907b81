/* Write beside the file, then rename. */
#include "files/replace.h"

#include "containers/strings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_ATTEMPTS 100

static bool fail_to_write(const char *path, ecoprof_error *error) {
    return ecoprof_fail(error, "cannot write %s: %s; %s", path, strerror(errno),
                        errno == ENOSPC || errno == EDQUOT
                            ? "free some space, or choose another place"
                            : "choose another place");
}

/* /dev/stdout may lead to a regular file, which the shell has open and must not be replaced. */
bool zp_file_is_stream(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) return false;
    if (S_ISLNK(status.st_mode) &&
        (zp_starts_with(path, "/dev/std") || zp_starts_with(path, "/dev/fd/") ||
         zp_starts_with(path, "/proc/")))
        return true;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool fill_and_close(FILE *out, const char *path, zp_file_filler *fill, const void *content,
                           ecoprof_error *error) {
    if (!out) return fail_to_write(path, error);
    bool filled = fill(out, content, error);
    bool written = !ferror(out);
    written &= fclose(out) == 0;
    return filled && (written || fail_to_write(path, error));
}

/* The name is short, so it fits wherever the target's own name does. */
static FILE *open_beside(const char *target, char **temporary) {
    int folder_length = (int)(zp_base_name(target) - target);
    for (int attempt = 0;; attempt++) {
        *temporary = zp_format("%.*s.zprof-%d-%d.tmp", folder_length, target, getpid(), attempt);
        FILE *out = fopen(*temporary, "wxe");
        if (out || errno != EEXIST || attempt == NAME_ATTEMPTS) return out;
        free(*temporary);
    }
}

bool zp_file_replace(const char *path, zp_file_filler *fill, const void *content,
                     ecoprof_error *error) {
    if (zp_file_is_stream(path))
        return fill_and_close(fopen(path, "ae"), path, fill, content, error);

    char *resolved = realpath(path, NULL), *temporary = NULL;
    const char *target = resolved ? resolved : path;
    FILE *out = open_beside(target, &temporary);
    bool created = out != NULL;
    bool done = fill_and_close(out, path, fill, content, error) &&
                (rename(temporary, target) == 0 || fail_to_write(path, error));
    if (created && !done) unlink(temporary);
    free(temporary);
    free(resolved);
    return done;
}

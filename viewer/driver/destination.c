/* Nothing is opened for writing here, so an earlier file is never touched by a check. */
#include "driver/destination.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers/strings.h"
#include "driver/files.h"
#include "driver/words.h"
#include "files/spare.h"

/* Returns 0, or the errno that writing would give. */
static int obstacle_to_writing(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode)) return EISDIR;
        if (access(path, W_OK) != 0) return errno;
        if (!S_ISREG(status.st_mode)) return 0;
    } else if (errno != ENOENT) {
        return errno;
    }
    /* Files are replaced by renaming, which the folder must allow. */
    char *folder = zp_folder_of(path);
    int obstacle = access(folder, W_OK | X_OK) == 0 ? 0 : errno;
    free(folder);
    return obstacle;
}

bool zp_destination_check(const char *path, ecoprof_error *error) {
    int obstacle = obstacle_to_writing(path);
    return !obstacle || ecoprof_fail(error, "cannot write %s: %s; choose another file with -o",
                                     path, strerror(obstacle));
}

bool zp_destination_check_profile(const char *path, ecoprof_error *error) {
    if (!zp_destination_check(path, error)) return false;
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return zp_file_may_become_profile(path, error);
    return ecoprof_fail(error, "%s is not a profile, and -o would replace it; choose another name",
                        path);
}

bool zp_destination_spares(const char *path, char *const *inputs, ecoprof_error *error) {
    struct stat output, input;
    if (!zp_file_has_content(path) || stat(path, &output) != 0) return true;
    for (; inputs && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return ecoprof_fail(
                error,
                "%s is an input of the run, so it is left as it is; choose another file with -o",
                path);
    return true;
}

char *zp_destination_absolute(const char *path) {
    char real[PATH_MAX];
    char *folder = zp_folder_of(path);
    bool is_resolved = realpath(folder, real);
    free(folder);
    if (!is_resolved) return zp_format("%s", path);
    return zp_format("%s/%s", strcmp(real, "/") == 0 ? "" : real, zp_base_name(path));
}

char *zp_destination_expand(const char *path, pid_t pid) {
    char *expanded = zp_format("%s", path);
    /* As in the agent, the name of a folder that exists is no pattern. */
    char *folder = zp_folder_of(path);
    size_t start = zp_is_folder(folder) ? (size_t)(zp_base_name(path) - path) : 0;
    free(folder);
    for (char *mark; (mark = strstr(expanded + start, "%p"));) {
        char *next = zp_format("%.*s%d%s", (int)(mark - expanded), expanded, pid, mark + 2);
        free(expanded);
        expanded = next;
    }
    return expanded;
}

const char *zp_destination_shown(const char *path) {
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here) || !zp_starts_with(path, here)) return path;
    return path[strlen(here)] == '/' ? path + strlen(here) + 1 : path;
}

/* Paths are found afresh in each run; none is compiled in. */
#include "driver/files.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "containers/array.h"
#include "containers/strings.h"

const char *zp_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *zp_tool_path(void) {
    static char path[PATH_MAX];
    /* AT_EXECFN serves where /proc is not mounted. */
    if (!path[0] && !realpath("/proc/self/exe", path) &&
        !realpath((const char *)getauxval(AT_EXECFN), path))
        snprintf(path, sizeof path, "%s", program_invocation_name);
    return path;
}

char *zp_folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return zp_format(".");
    return zp_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *zp_installed_path(const char *relative) {
    char *bin = zp_folder_of(zp_tool_path());
    char *prefix = zp_folder_of(bin);
    char *path = zp_format("%s/%s", prefix, relative);
    free(prefix);
    free(bin);
    return path;
}

char *zp_installed_require(const char *relative, ecoprof_error *error) {
    char *path = zp_installed_path(relative);
    if (access(path, R_OK) == 0) return path;
    ecoprof_fail(error,
                 "cannot read %s: %s; build or install zprof again, keeping lib/ beside bin/", path,
                 strerror(errno));
    free(path);
    return NULL;
}

bool zp_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool zp_folder_has(const char *folder, const char *name) {
    char *path = zp_format("%s/%s", folder, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool is_program(const char *path, const char *impostor) {
    char real[PATH_MAX];
    if (access(path, X_OK) != 0 || zp_is_folder(path)) return false;
    return !impostor || !realpath(path, real) || strcmp(zp_base_name(real), impostor) != 0;
}

char *zp_program_find(const char *name, const char *impostor) {
    if (strchr(name, '/')) return is_program(name, impostor) ? zp_format("%s", name) : NULL;
    const char *folders = getenv("PATH");
    if (!folders) folders = "/usr/local/bin:/usr/bin:/bin";
    for (;;) {
        int length = (int)strcspn(folders, ":");
        char *path = length ? zp_format("%.*s/%s", length, folders, name) : zp_format("./%s", name);
        if (is_program(path, impostor)) return path;
        free(path);
        if (!folders[length]) return NULL;
        folders += length + 1;
    }
}

char *zp_read_all(int fd) {
    ZP_ARRAY(char) text = {0};
    for (;;) {
        ZP_RESERVE(&text, text.count + BUFSIZ + 1);
        ssize_t bytes = read(fd, text.items + text.count, BUFSIZ);
        if (bytes <= 0) break;
        text.count += (size_t)bytes;
    }
    text.items[text.count] = '\0';
    return text.items;
}

char *zp_scratch_create(ecoprof_error *error) {
    const char *parent = zp_variable("TMPDIR");
    if (!parent) parent = "/tmp";
    char *folder = zp_format("%s/zprof-XXXXXX", parent);
    if (mkdtemp(folder)) return folder;
    ecoprof_fail(error, "cannot make a folder in %s: %s; set TMPDIR to a writable folder", parent,
                 strerror(errno));
    free(folder);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void zp_scratch_remove(char *folder) {
    enum { OPEN_FOLDERS = 4 };
    if (folder) nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(folder);
}

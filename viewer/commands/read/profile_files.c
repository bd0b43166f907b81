/* Gives the server profiles from files. If a file is deleted or damaged, the page keeps showing the
 * last profile that was read from it, and says so. */
#include "commands/read/profile_files.h"

#include <stdlib.h>
#include <string.h>

#include "actions/open_profile.h"
#include "cli/messages.h"
#include "containers/strings.h"

static struct stat stamp_of(const char *path) {
    struct stat stamp;
    return stat(path, &stamp) == 0 && S_ISREG(stamp.st_mode) ? stamp : (struct stat){0};
}

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static ecoprof *open_range(const char *path, zp_range range, ecoprof_error *error) {
    ecoprof *profile = zp_profile_open(path);
    if (!profile || zp_range_is_whole(range) || zp_range_narrow(profile, range, error))
        return profile;
    zp_say("%s: %s", path, error->message);
    ecoprof_free(profile);
    return NULL;
}

bool zp_profile_files_add(zp_profile_files *files, const char *path, size_t *index) {
    for (*index = 0; *index < files->profiles.count; ++*index)
        if (strcmp(files->profiles.items[*index].path, path) == 0) return true;
    struct stat stamp = stamp_of(path);
    ecoprof *profile = open_range(path, files->range, &(ecoprof_error){0});
    if (!profile) return false;
    ZP_PUSH(&files->profiles, (zp_site_profile){profile, .path = path});
    ZP_PUSH(&files->stamps, stamp);
    return true;
}

/* For free(). */
static char *explain_failure(const char *path, bool exists, ecoprof_error *error) {
    if (exists && !error->message[0]) ecoprof_free(ecoprof_read(path, error));
    return zp_format("These figures are from an earlier reading of %s, which %s%s", path,
                     exists ? "cannot be read now: " : "is gone; run the program again",
                     error->message);
}

static void read_again(zp_site_profile *shown, bool exists, zp_range range) {
    ecoprof_error error = {0};
    ecoprof *newer = exists ? open_range(shown->path, range, &error) : NULL;
    free((char *)shown->notice);
    shown->notice = newer ? NULL : explain_failure(shown->path, exists, &error);
    if (!newer) return;
    ecoprof_free((ecoprof *)shown->profile);
    shown->profile = newer;
}

static bool refresh(void *context, zp_site_content *content) {
    zp_profile_files *files = context;
    bool has_changed = false;
    for (size_t i = 0; i < files->profiles.count; i++) {
        struct stat stamp = stamp_of(files->profiles.items[i].path);
        if (is_same(&stamp, &files->stamps.items[i])) continue;
        files->stamps.items[i] = stamp;
        read_again(&files->profiles.items[i], stamp.st_ino != 0, files->range);
        has_changed = true;
    }
    *content = files->settings;
    content->profiles = files->profiles.items;
    content->profile_count = files->profiles.count;
    return has_changed;
}

zp_profile_source zp_profile_files_source(zp_profile_files *files) {
    return (zp_profile_source){refresh, .context = files};
}

void zp_profile_files_free(zp_profile_files *files) {
    for (size_t i = 0; i < files->profiles.count; i++) {
        ecoprof_free((ecoprof *)files->profiles.items[i].profile);
        free((char *)files->profiles.items[i].notice);
    }
    free(files->profiles.items);
    free(files->stamps.items);
}

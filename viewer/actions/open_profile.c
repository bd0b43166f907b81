/* Opens a profile, first finishing any recordings that were left for its name.
 *
 * If several runs were meant to write that name, the one that started last gets it. An earlier
 * run's profile is named after its pid instead, so finishing never replaces a newer profile. */
#include "actions/open_profile.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zprof_writer.h>

#include "abi/launch.h"
#include "analysis/source/names.h"
#include "cli/messages.h"
#include "containers/strings.h"

/* The length of `name` before `suffix`, or all of it if it ends otherwise. */
static size_t stem_length(const char *name, const char *suffix) {
    return strlen(name) - (zp_ends_with(name, suffix) ? strlen(suffix) : 0);
}

typedef struct {
    char *name;
    uint64_t unix_ns;
} candidate;

/* `file` tells the age of the profile called `name`, which is no less than `least_unix_ns`. */
static void consider(candidate *newest, const char *name, const char *file,
                     uint64_t least_unix_ns) {
    struct stat status;
    if (stat(file, &status) != 0 || !S_ISREG(status.st_mode)) return;
    uint64_t unix_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    if (unix_ns < least_unix_ns) unix_ns = least_unix_ns;
    if (newest->name && unix_ns <= newest->unix_ns) return;
    free(newest->name);
    *newest = (candidate){zp_format("%s", name), unix_ns};
}

char *zp_profile_newest(void) {
    candidate newest = {0};
    DIR *folder = opendir(".");
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (zp_ends_with(entry->d_name, ECOPROF_SUFFIX) ||
            zp_ends_with(entry->d_name, ECOPROF_SUFFIX ".gz"))
            consider(&newest, entry->d_name, entry->d_name, 0);
    if (folder) closedir(folder);

    zp_recording_list recordings = zp_recordings_in_folder(".");
    for (size_t i = 0; i < recordings.count; i++) {
        const zp_recording_info *info = &recordings.items[i];
        if (!info->live || !newest.name)
            consider(&newest, zp_base_name(info->output), info->path, info->start_unix_ns);
    }
    free(recordings.items);

    if (newest.name)
        zp_say("reading %s, the newest profile in this folder", newest.name);
    else
        zp_say("there is no profile in this folder; name one, or make one with `zprof run "
               "PROGRAM`");
    return newest.name;
}

/* Returns the profile even if it could not be saved. */
static ecoprof *finish(const zp_recording_info *info, const char *output) {
    ecoprof_error error, ignored;
    ecoprof *profile = zp_recording_finish(info->path, output, NULL, &error);
    if (profile) {
        zp_say("%s (pid %d) ended without writing its profile; finished its recording as %s",
               info->program, info->pid, output);
        return profile;
    }
    if (access(info->path, F_OK) != 0) return NULL; /* another zprof has just finished it */
    zp_say("%s", error.message);
    return zp_recording_read(info->path, NULL, &ignored);
}

static void finish_aside(const zp_recording_info *info, const char *path) {
    int stem = (int)stem_length(path, ECOPROF_SUFFIX);
    char *output = zp_format("%.*s.%d" ECOPROF_SUFFIX, stem, path, info->pid);
    for (int n = 2; access(output, F_OK) == 0; n++) {
        free(output);
        output = zp_format("%.*s.%d-%d" ECOPROF_SUFFIX, stem, path, info->pid, n);
    }
    ecoprof_free(finish(info, output));
    free(output);
}

/* `profile` is what `path` holds now, or NULL. Returns what it holds afterwards. */
static ecoprof *finish_leftovers(zp_recording_list recordings, const char *path, ecoprof *profile) {
    for (size_t i = recordings.count; i-- > 0;) {
        const zp_recording_info *info = &recordings.items[i];
        if (info->live) continue;
        if (!profile || profile->run.start_unix_ns <= info->start_unix_ns) {
            ecoprof *finished = finish(info, path);
            if (!finished) continue;
            ecoprof_free(profile);
            profile = finished;
        } else if (!info->ended_by_exec) { /* that one was written before its exec */
            finish_aside(info, path);
        }
    }
    return profile;
}

static const zp_recording_info *newest_live(zp_recording_list recordings) {
    for (size_t i = recordings.count; i-- > 0;)
        if (recordings.items[i].live) return &recordings.items[i];
    return NULL;
}

static ecoprof *read_or_finish(const char *path, ecoprof_error *error) {
    /* Recordings first: one that is finished in between is then found as a profile. */
    zp_recording_list recordings = zp_recordings_find(path, 0);
    ecoprof *profile = finish_leftovers(recordings, path, ecoprof_read(path, error));
    const zp_recording_info *live = newest_live(recordings);
    if (live && !profile)
        profile = zp_recording_read(live->path, NULL, error);
    else if (live && live->start_unix_ns > profile->run.start_unix_ns)
        zp_say("%s is from an earlier run; pid %d is still running, and `zprof view %s` shows it",
               path, live->pid, live->path);
    free(recordings.items);
    return profile;
}

ecoprof *zp_profile_open(const char *path) {
    ecoprof_error error;
    ecoprof *profile = zp_ends_with(path, ZP_RECORDING_SUFFIX)
                           ? zp_recording_read(path, NULL, &error)
                           : read_or_finish(path, &error);
    if (!profile) zp_say("%s", error.message);
    if (profile && getenv(ZP_SOURCE_MAP_VARIABLE)) zp_profile_find_source(profile);
    return profile;
}

int zp_profile_protect(const char *path, const char *output) {
    struct stat a, b;
    if (output && stat(path, &a) == 0 && stat(output, &b) == 0 && S_ISREG(a.st_mode) &&
        a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        return zp_say_misused("--output %s would replace the profile; choose another name", output);
    return ZP_EXIT_DONE;
}

/* Finds recordings: by their names in a folder, or among the files that a process has mapped. */
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "abi/launch.h"
#include "writer/base/files.h"
#include "writer/recording/reader.h"

typedef struct {
    const char *folder; /* of the wanted outputs, as a real path */
    const char *name;   /* the wanted output's base name, or NULL for any */
    pid_t pid;          /* or 0 for any */
    zp_pool pool;
    ZP_ARRAY(zp_recording_info) found;
} search;

static void copy_text(char *to, size_t room, const char *text) {
    size_t length = strnlen(text, room - 1);
    *(char *)mempcpy(to, text, length) = '\0';
}

static void place_output(zp_recording_info *info, const char *folder) {
    char *output =
        zp_format("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, zp_base_name(info->output));
    copy_text(info->output, sizeof info->output, output);
    free(output);
}

void zp_recording_place_output_beside(zp_recording_info *info) {
    zp_pool pool = {0};
    place_output(info, zp_file_folder(&pool, info->path));
    zp_pool_free(&pool);
}

static bool is_other_namespace(uint64_t inode) {
    struct stat own;
    return inode && stat(ZP_PID_NAMESPACE_FILE, &own) == 0 && own.st_ino != inode;
}

bool zp_recording_inspect(const char *path, zp_recording_info *info, ecoprof_error *error) {
    zp_recording recording;
    if (!zp_recording_open(&recording, path, error)) return false;
    const zp_recording_header *header = &recording.header;
    *info = (zp_recording_info){
        .pid = (pid_t)header->pid,
        .parent_pid = (pid_t)header->parent_pid,
        .start_unix_ns = header->start_unix_ns,
        .live = recording.is_locked,
        .ended_by_exec = header->ending == ZP_ENDING_EXEC,
        .is_foreign = is_other_namespace(header->pid_namespace),
    };
    copy_text(info->path, sizeof info->path, path);
    copy_text(info->program, sizeof info->program, header->program);
    copy_text(info->output, sizeof info->output, header->output);
    /* Another user's file must not choose where this user writes. */
    if (recording.owner != geteuid()) zp_recording_place_output_beside(info);
    zp_recording_close(&recording);
    return true;
}

static const char *real_folder(search *self, const char *folder) {
    char *real = realpath(folder, NULL);
    return real ? zp_pool_adopt(&self->pool, real) : folder;
}

static void keep(search *self, const zp_recording_info *info) {
    for (size_t i = 0; i < self->found.count; i++)
        if (strcmp(self->found.items[i].path, info->path) == 0) return;
    if (!self->pid || self->pid == info->pid) ZP_PUSH(&self->found, *info);
}

/* Whether a recording in a fallback folder is meant for the wanted folder. */
static bool is_meant_for_folder(search *self, const char *path) {
    zp_recording recording;
    ecoprof_error ignored;
    if (!zp_recording_open(&recording, path, &ignored)) return false;
    const char *meant = real_folder(self, zp_file_folder(&self->pool, recording.header.output));
    bool is_absolute = recording.header.output[0] == '/';
    zp_recording_close(&recording);
    return is_absolute && strcmp(meant, self->folder) == 0;
}

static void search_folder(search *self, const char *folder, bool is_fallback) {
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!zp_ends_with(entry->d_name, ZP_RECORDING_SUFFIX) ||
            (self->name && !zp_starts_with(entry->d_name, self->name)))
            continue;
        const char *path = zp_pool_format(&self->pool, "%s/%s", folder, entry->d_name);
        zp_recording_info info;
        ecoprof_error ignored;
        if (!zp_recording_inspect(path, &info, &ignored) ||
            (self->name && strcmp(zp_base_name(info.output), self->name) != 0) ||
            (is_fallback && !is_meant_for_folder(self, path)))
            continue;
        place_output(&info, self->folder); /* the folder may have been moved since */
        keep(self, &info);
    }
    if (listing) closedir(listing);
}

static void search_folders(search *self, const char *folder) {
    self->folder = real_folder(self, folder);
    const char *fallbacks[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    bool is_fallback = false;
    for (size_t i = 0; i < ZP_COUNT_OF(fallbacks); i++) {
        if (!fallbacks[i]) continue;
        const char *real = real_folder(self, fallbacks[i]);
        is_fallback |= strcmp(real, self->folder) == 0;
        search_folder(self, real, true);
    }
    if (!is_fallback) search_folder(self, self->folder, false);
}

static void search_process(search *self, long pid) {
    FILE *maps = fopen(zp_pool_format(&self->pool, "/proc/%ld/maps", pid), "re");
    if (!maps) return;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        zp_recording_info info;
        ecoprof_error ignored;
        if (path && zp_ends_with(path, ZP_RECORDING_SUFFIX) &&
            zp_recording_inspect(path, &info, &ignored))
            keep(self, &info);
    }
    free(line);
    (void)fclose(maps);
}

static void search_processes(search *self) {
    DIR *listing = opendir("/proc");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0) search_process(self, pid);
    }
    if (listing) closedir(listing);
}

static int compare_starts(const void *left, const void *right) {
    const zp_recording_info *a = left, *b = right;
    return (a->start_unix_ns > b->start_unix_ns) - (a->start_unix_ns < b->start_unix_ns);
}

static zp_recording_list conclude(search *self) {
    zp_pool_free(&self->pool);
    zp_recording_list list = {self->found.items, self->found.count};
    if (list.count) qsort(list.items, list.count, sizeof *list.items, compare_starts);
    return list;
}

zp_recording_list zp_recordings_find(const char *output, pid_t pid) {
    search self = {.name = output ? zp_base_name(output) : NULL, .pid = pid};
    if (output)
        search_folders(&self, zp_file_folder(&self.pool, output));
    else if (pid)
        search_process(&self, pid);
    else
        search_processes(&self);
    return conclude(&self);
}

zp_recording_list zp_recordings_in_folder(const char *folder) {
    search self = {0};
    search_folders(&self, folder);
    return conclude(&self);
}

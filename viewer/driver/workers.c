/* A worker is known by its profile's name, and by having started after the server did. */
#include "driver/workers.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/messages.h"
#include "containers/strings.h"
#include "driver/files.h"
#include "driver/words.h"

#define PATIENCE_ROUNDS 100
#define ROUND_US 20000

typedef struct {
    const zp_ended_run *run;
    const ecoprof *server;
    char *folder, *stem;
    bool has_any_name;
    ZP_ARRAY(uint32_t) pids; /* of those that were read while they ran */
    zp_merge *merge;
    bool has_failed;
} gathering;

static char *stem_of(const char *output) {
    size_t suffix = zp_ends_with(output, ECOPROF_SUFFIX) ? strlen(ECOPROF_SUFFIX) : 0;
    return zp_format("%.*s", (int)(strlen(output) - suffix), output);
}

char *zp_workers_output(const zp_ended_run *run) {
    char *stem = stem_of(run->output), *output = zp_format("%s.all" ECOPROF_SUFFIX, stem);
    free(stem);
    return output;
}

static bool is_workers_output(const gathering *self, const char *path) {
    if (strcmp(path, self->run->output) == 0 || !zp_ends_with(path, ECOPROF_SUFFIX) ||
        zp_ends_with(path, ".all" ECOPROF_SUFFIX))
        return false;
    if (self->has_any_name) return true;
    if (!zp_starts_with(path, self->stem)) return false;
    const char *rest = path + strlen(self->stem);
    return *rest == '.' && strcmp(rest + 1 + strspn(rest + 1, "0123456789"), ECOPROF_SUFFIX) == 0;
}

static bool is_running_worker(const gathering *self, const zp_recording_info *recording) {
    return recording->live && recording->start_unix_ns >= self->run->start_unix_ns &&
           is_workers_output(self, recording->output);
}

static bool has_running_workers(const gathering *self) {
    zp_recording_list found = zp_recordings_in_folder(self->folder);
    bool has_any = false;
    for (size_t i = 0; i < found.count; i++) has_any |= is_running_worker(self, &found.items[i]);
    free(found.items);
    return has_any;
}

static void add_to_sum(gathering *self, const ecoprof *profile) {
    ecoprof_error error;
    if (self->has_failed || zp_merge_add(self->merge, profile, &error)) return;
    zp_say("the workers' profiles are left apart: %s", error.message);
    self->has_failed = true;
}

/* Frees the profile, which may be NULL. */
static void add_worker(gathering *self, ecoprof *worker) {
    if (!worker) return;
    const int64_t *requests = ecoprof_find_fact(worker, "requests");
    bool is_wanted = requests && *requests && worker->run.start_unix_ns >= self->run->start_unix_ns;
    for (size_t i = 0; i < self->pids.count; i++)
        is_wanted &= self->pids.items[i] != worker->run.pid;
    if (is_wanted && !self->merge) {
        self->merge = zp_merge_start();
        add_to_sum(self, self->server);
    }
    if (is_wanted) add_to_sum(self, worker);
    if (is_wanted && worker->run.ending == ECOPROF_ENDING_RUNNING)
        ZP_PUSH(&self->pids, worker->run.pid);
    ecoprof_free(worker);
}

static void add_running(gathering *self) {
    zp_recording_list found = zp_recordings_in_folder(self->folder);
    zp_writer_options options = {.omit_source = self->run->writer.omit_source};
    ecoprof_error error;
    for (size_t i = 0; i < found.count; i++)
        if (is_running_worker(self, &found.items[i]))
            add_worker(self, zp_recording_read(found.items[i].path, &options, &error));
    free(found.items);
}

static void add_ended(gathering *self) {
    DIR *folder = opendir(self->folder);
    if (!folder) return;
    /* A file's time is coarser than the clock. */
    time_t earliest = (time_t)(self->run->start_unix_ns / 1000000000) - 2;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *path = zp_format("%s/%s", self->folder, entry->d_name);
        struct stat file;
        ecoprof_error error;
        if (is_workers_output(self, path) && stat(path, &file) == 0 && file.st_mtime >= earliest)
            add_worker(self, ecoprof_read(path, &error));
        free(path);
    }
    closedir(folder);
}

zp_merge *zp_workers_merge(const zp_ended_run *run, const ecoprof *server, bool has_any_name) {
    gathering self = {run, server, zp_folder_of(run->output), stem_of(run->output),
                      .has_any_name = has_any_name};
    for (int round = 0; round < PATIENCE_ROUNDS && has_running_workers(&self); round++)
        usleep(ROUND_US);
    /* In this order, one that ends meanwhile is seen at least once. */
    add_running(&self);
    zp_collect_descendants(run, true);
    add_ended(&self);
    free(self.folder);
    free(self.stem);
    free(self.pids.items);
    if (!self.has_failed) return self.merge;
    zp_merge_free(self.merge);
    return NULL;
}

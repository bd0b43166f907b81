#include "writer/attach/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "abi/launch.h"
#include "abi/recording.h"
#include "containers/map.h"
#include "system/clocks.h"
#include "writer/base/files.h"
#include "writer/process/tasks.h"
#include "zprof_attach.h"

enum { RING_PAGES = 16, SURVEY_INTERVAL_MS = 250 };

typedef struct {
    pid_t tid;
    uint16_t entry;
    int fd;
    struct perf_event_mmap_page *ring;
} sampled_thread;

struct zp_sampler {
    zp_host *host;
    zp_recording_header header;
    char *path;
    ZP_ARRAY(sampled_thread) sampled;
    ZP_ARRAY(zp_thread_entry) threads;
    ZP_ARRAY(zp_path) paths;
    ZP_ARRAY(zp_cell) cells;
    ZP_ARRAY(zp_module_record *) modules;
    zp_map known_tids, module_ids, frame_ids, path_ids, cell_ids;
    uint64_t lost_count, missed_thread_count;
    int64_t surveyed_ms;
};

static size_t ring_bytes(void) {
    return (RING_PAGES + 1) * (size_t)getpagesize();
}

static bool open_thread(zp_sampler *self, pid_t tid) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = self->header.period_ns,
                                         .sample_type = PERF_SAMPLE_CALLCHAIN,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1,
                                         .exclude_callchain_kernel = 1};
    int fd = (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0) return errno == ESRCH;
    void *ring = mmap(NULL, ring_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED) return close(fd), false;
    if (self->threads.count <= ZP_THREADS_LISTED) {
        zp_thread_entry entry = {.tid = (uint32_t)tid};
        memcpy(entry.name, zp_thread_view_of(tid).name, sizeof entry.name);
        ZP_PUSH(&self->threads, entry);
    }
    uint16_t entry = (uint16_t)(self->threads.count - 1);
    self->threads.items[entry].thread_count++;
    ZP_PUSH(&self->sampled, (sampled_thread){tid, entry, fd, ring});
    return true;
}

/* Returns the errno of the last thread that could not be opened, or 0. */
static int open_new_threads(zp_sampler *self) {
    zp_tids tids = zp_tasks_list(self->host->pid);
    int cause = 0;
    for (size_t i = 0; i < tids.count; i++) {
        pid_t tid = tids.items[i];
        if ((*zp_map_at(&self->known_tids, (uint64_t)tid))++ || open_thread(self, tid)) continue;
        cause = errno;
        self->missed_thread_count++;
    }
    free(tids.items);
    return cause;
}

zp_sampler *zp_sampler_start(zp_host *host, unsigned hz, const char *output, ecoprof_error *error) {
    if (!hz) return ecoprof_fail(error, "--hz 0 leaves nothing to record; drop it"), NULL;
    zp_sampler *self = zp_allocate(1, sizeof *self);
    self->host = host;
    self->path = zp_format("%s.%d-time" ZP_RECORDING_SUFFIX, output, host->pid);
    self->header = (zp_recording_header){.magic = ZP_RECORDING_MAGIC,
                                         .version = ZP_RECORDING_VERSION,
                                         .flags = ZP_RECORDING_ATTACHED | ZP_RECORDING_NO_HEAP,
                                         .pid = (uint32_t)host->pid,
                                         .ending = ZP_ENDING_DETACHED,
                                         .clock = ZP_CLOCK_PERF,
                                         .period_ns = (uint64_t)ZP_NS_PER_SECOND / hz,
                                         .start_unix_ns = (uint64_t)zp_time_ns(CLOCK_REALTIME),
                                         .start_monotonic_ns = (uint64_t)zp_now_ns()};
    char *program = zp_attach_program_name(host->pid, error);
    (void)snprintf(self->header.program, sizeof self->header.program, "%s", program ?: "");
    (void)snprintf(self->header.output, sizeof self->header.output, "%s", output);
    free(program);
    while (self->paths.count < ZP_PATH_FIRST_FRAME) ZP_PUSH(&self->paths, (zp_path){0});
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
    int cause = open_new_threads(self);
    if (self->sampled.count) return self;
    ecoprof_fail(error, "perf events for process %d are refused (%s); run zprof as root", host->pid,
                 strerror(cause));
    zp_sampler_free(self);
    return NULL;
}

static void identify(zp_module_record *module, const zp_host *host, uint64_t header) {
    char *path = zp_format("%s%s", host->root, module->path);
    struct stat file = {0}, executable = {0};
    if (stat(path, &file) == 0 && fstat(host->executable_fd, &executable) == 0 &&
        file.st_ino == executable.st_ino && file.st_dev == executable.st_dev)
        module->flags = ZP_MODULE_EXECUTABLE;
    module->file_bytes = (uint64_t)file.st_size;
    module->file_modified_ns = zp_file_modified_ns(&file);
    Elf *elf = zp_elf_open(path);
    size_t count = 0;
    const Elf64_Phdr *segments =
        elf && elf_getphdrnum(elf, &count) == 0 ? elf64_getphdr(elf) : NULL;
    while (segments && count--)
        if (segments[count].p_type == PT_LOAD) module->load_bias = header - segments[count].p_vaddr;
    zp_byte_view build_id = elf ? zp_elf_build_id(elf) : (zp_byte_view){0};
    if (build_id.size_bytes && build_id.size_bytes <= sizeof module->build_id) {
        module->build_id_bytes = (uint32_t)build_id.size_bytes;
        memcpy(module->build_id, build_id.data, build_id.size_bytes);
    }
    elf_end(elf);
    free(path);
}

static const zp_module_record *module_of(zp_sampler *self, const char *path, uint64_t header) {
    uint32_t *id = zp_map_at(&self->module_ids, header);
    if (*id && strcmp(self->modules.items[*id - 1]->path, path) == 0)
        return self->modules.items[*id - 1];
    size_t size_bytes = (sizeof(zp_module_record) + strlen(path) + 16) & ~(size_t)15;
    zp_module_record *module = zp_allocate(1, size_bytes);
    module->record.size_bytes = size_bytes;
    memcpy(module->path, path, strlen(path));
    module->load_bias = header;
    if (path[0] == '/')
        identify(module, self->host, header);
    else
        module->flags = ZP_MODULE_VDSO;
    ZP_PUSH(&self->modules, module);
    *id = module->id = (uint32_t)self->modules.count;
    return module;
}

static const zp_module_record *module_at(zp_sampler *self, uint64_t address) {
    const zp_image *image = &self->host->image;
    if (zp_span_holds(image->vdso, address))
        return module_of(self, "linux-vdso.so.1", image->vdso.start);
    for (size_t i = 0; i < image->binaries.count; i++)
        if (zp_span_holds(image->binaries.items[i].code, address))
            return module_of(self, image->binaries.items[i].path, image->binaries.items[i].header);
    return NULL;
}

static zp_path_id path_below(zp_sampler *self, zp_path_id parent, uint64_t address) {
    uint32_t *frame = zp_map_at(&self->frame_ids, address);
    if (!*frame) *frame = (uint32_t)self->frame_ids.count;
    uint32_t *id = zp_map_at(&self->path_ids, (uint64_t)parent << 32 | *frame);
    if (*id) return *id;
    const zp_module_record *module = module_at(self, address);
    ZP_PUSH(&self->paths, module ? (zp_path){parent, module->id, address - module->load_bias}
                                 : (zp_path){parent, ZP_MODULE_NONE, address});
    return *id = (uint32_t)self->paths.count - 1;
}

/* A library may have been opened since the last survey. The old one stays if the process is gone.
 */
static void survey_again(zp_sampler *self) {
    zp_image fresh = {.memory_fd = self->host->image.memory_fd};
    if (zp_time_ms(CLOCK_MONOTONIC) - self->surveyed_ms < SURVEY_INTERVAL_MS) return;
    self->surveyed_ms = zp_time_ms(CLOCK_MONOTONIC);
    bool is_read = zp_image_survey(&fresh, zp_task_living(self->host->pid));
    zp_image_forget(is_read ? &self->host->image : &fresh);
    if (is_read) self->host->image = fresh;
}

/* Code without frame pointers leads the kernel astray, so a stack ends at the first word that is no
 * code. */
static void add_sample(zp_sampler *self, uint16_t thread, const uint64_t *chain, size_t count) {
    while (count && *chain >= (uint64_t)PERF_CONTEXT_MAX) chain++, count--;
    if (!count) return;
    if (!module_at(self, chain[0])) survey_again(self);
    size_t depth = 1;
    while (depth < count && module_at(self, chain[depth])) depth++;
    zp_path_id path = ZP_PATH_ROOT;
    while (depth--) path = path_below(self, path, chain[depth] - (depth > 0));
    uint32_t *number = zp_map_at(&self->cell_ids, (uint64_t)path << 32 | thread);
    if (!*number) {
        ZP_PUSH(&self->cells, (zp_cell){.path = path, .thread = thread, .kind = ZP_CELL_SAMPLE});
        *number = (uint32_t)self->cells.count;
    }
    self->cells.items[*number - 1].sample.count++;
    self->cells.items[*number - 1].sample.direct_ns += self->header.period_ns;
    self->threads.items[thread].cpu_ns += self->header.period_ns;
}

static void drain(zp_sampler *self, const sampled_thread *thread) {
    struct perf_event_mmap_page *ring = thread->ring;
    const uint64_t *data = (const uint64_t *)((const char *)ring + ring->data_offset);
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;
    static uint64_t words[UINT16_MAX / sizeof *data + 1];
    for (struct perf_event_header header; tail < head; tail += header.size) {
        memcpy(&header, &data[tail % ring->data_size / sizeof *data], sizeof header);
        words[1] = words[2] = 0;
        for (size_t i = 0; i < header.size / sizeof *data; i++)
            words[i] = data[(tail / sizeof *data + i) % (ring->data_size / sizeof *data)];
        if (header.type == PERF_RECORD_SAMPLE) add_sample(self, thread->entry, words + 2, words[1]);
        if (header.type == PERF_RECORD_LOST) self->lost_count += words[2];
    }
    __atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

static void close_thread(zp_sampler *self, size_t index) {
    sampled_thread *thread = &self->sampled.items[index];
    munmap(thread->ring, ring_bytes());
    close(thread->fd);
    *zp_map_at(&self->known_tids, (uint64_t)thread->tid) = 0;
    *thread = self->sampled.items[--self->sampled.count];
}

bool zp_sampler_tend(zp_sampler *self) {
    for (size_t i = self->sampled.count; i--;) {
        bool is_gone = syscall(SYS_tgkill, self->host->pid, self->sampled.items[i].tid, 0) != 0 &&
                       errno == ESRCH;
        drain(self, &self->sampled.items[i]);
        if (is_gone) close_thread(self, i);
    }
    open_new_threads(self);
    self->header.last_monotonic_ns = (uint64_t)zp_now_ns();
    return zp_task_living(self->host->pid) != 0;
}

void zp_sampler_stop(zp_sampler *self) {
    zp_sampler_tend(self);
    while (self->sampled.count) close_thread(self, 0);
}

static zp_table put_table(FILE *file, const void *entries, size_t count, size_t entry_bytes) {
    zp_table table = {(zp_offset)ftell(file), (uint32_t)count, (uint32_t)count};
    if (count) (void)fwrite(entries, entry_bytes, count, file);
    return table;
}

static void put_record(zp_sampler *self, FILE *file, zp_list list, zp_record *record) {
    record->next = self->header.lists[list];
    self->header.lists[list] = (zp_offset)ftell(file);
    (void)fwrite(record, record->size_bytes, 1, file);
}

/* It frees the text. */
static void put_note(zp_sampler *self, FILE *file, char *text) {
    size_t size_bytes = (sizeof(zp_name_record) + strlen(text) + 16) & ~(size_t)15;
    zp_name_record *note = zp_allocate(1, size_bytes);
    note->record.size_bytes = size_bytes;
    memcpy(note->text, text, strlen(text));
    put_record(self, file, ZP_LIST_NOTES, &note->record);
    free(note);
    free(text);
}

static void put_notes(zp_sampler *self, FILE *file) {
    put_note(self, file,
             zp_format("it was sampled from outside, so allocations and time in the kernel are not "
                       "recorded, and code without frame pointers hides its callers"));
    if (self->lost_count)
        put_note(self, file,
                 zp_format("%ju samples came too fast and are lost; lower --hz",
                           (uintmax_t)self->lost_count));
    if (self->missed_thread_count)
        put_note(self, file,
                 zp_format("%ju threads could not get a perf event and were not sampled; raise "
                           "ulimit -l",
                           (uintmax_t)self->missed_thread_count));
}

const char *zp_sampler_save(zp_sampler *self, ecoprof_error *error) {
    zp_recording_header *header = &self->header;
    FILE *file = fopen(self->path, "wxe");
    if (file) {
        (void)fseek(file, sizeof *header, SEEK_SET);
        header->threads =
            put_table(file, self->threads.items, self->threads.count, sizeof(zp_thread_entry));
        header->paths = put_table(file, self->paths.items, self->paths.count, sizeof(zp_path));
        header->cells = put_table(file, self->cells.items, self->cells.count, sizeof(zp_cell));
        for (size_t i = 0; i < self->modules.count; i++)
            put_record(self, file, ZP_LIST_MODULES, &self->modules.items[i]->record);
        put_notes(self, file);
        (void)fseek(file, 0, SEEK_SET);
        (void)fwrite(header, sizeof *header, 1, file);
        bool is_written = !ferror(file);
        if (fclose(file) == 0 && is_written) return self->path;
    }
    ecoprof_fail(error, "cannot write %s: %s; give --output another folder", self->path,
                 strerror(errno));
    return NULL;
}

void zp_sampler_free(zp_sampler *self) {
    if (!self) return;
    while (self->sampled.count) close_thread(self, 0);
    for (size_t i = 0; i < self->modules.count; i++) free(self->modules.items[i]);
    void *arrays[] = {self->sampled.items, self->threads.items,         self->paths.items,
                      self->cells.items,   (void *)self->modules.items, self->path};
    for (size_t i = 0; i < ZP_COUNT_OF(arrays); i++) free(arrays[i]);
    zp_map *maps[] = {&self->known_tids, &self->module_ids, &self->frame_ids, &self->path_ids,
                      &self->cell_ids};
    for (size_t i = 0; i < ZP_COUNT_OF(maps); i++) zp_map_free(maps[i]);
    free(self);
}

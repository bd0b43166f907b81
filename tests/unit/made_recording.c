/* Lays a recording out as one struct. */
#include "made_recording.h"

#include <ftw.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TABLE(field, used)                                                                         \
    { offsetof(zp_made_file, field), sizeof made->file.field / sizeof *made->file.field, used }

int zp_made_set_up(void **state) {
    zp_made_recording *made = *state = aligned_alloc(64, sizeof *made);
    *made = (zp_made_recording){.folder = "/tmp/zprof-made-XXXXXX"};
    char program[PATH_MAX];
    if (!mkdtemp(made->folder) || !realpath("/proc/self/exe", program)) return -1;
    snprintf(made->output, sizeof made->output, "%s/app.ecoprof", made->folder);
    snprintf(made->path, sizeof made->path, "%s.%d.rec", made->output, ZP_MADE_PID);
    made->file.header = (zp_recording_header){
        .version = ZP_RECORDING_VERSION,
        .pid = ZP_MADE_PID,
        .ending = ZP_ENDING_EXIT,
        .clock = ZP_CLOCK_PERF,
        .start_unix_ns = 1000,
        .threads = TABLE(threads, 2),
        .names = TABLE(names, 1),
        .paths = TABLE(paths, ZP_PATH_FIRST_FRAME),
        .cells = TABLE(cells, 0),
        .records_start = offsetof(zp_made_file, records),
        .records_end = offsetof(zp_made_file, records),
        .program = "app",
        .peak_epoch = 1,
    };
    memcpy(made->file.header.magic, ZP_RECORDING_MAGIC, sizeof made->file.header.magic);
    memcpy(made->file.header.output, made->output, sizeof made->output);
    zp_made_module(made, ZP_MADE_TEST_MODULE, program)->flags =
        ZP_MODULE_EXECUTABLE | ZP_MODULE_PROBED;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int zp_made_tear_down(void **state) {
    zp_made_recording *made = *state;
    int result = nftw(made->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(made);
    return result;
}

void *zp_made_record(zp_made_recording *made, zp_list list, size_t size_bytes) {
    zp_recording_header *header = &made->file.header;
    zp_record *record = (zp_record *)((char *)&made->file + header->records_end);
    *record = (zp_record){header->lists[list], size_bytes};
    header->lists[list] = header->records_end;
    header->records_end += (size_bytes + 7) / 8 * 8;
    return record;
}

zp_module_record *zp_made_module(zp_made_recording *made, uint32_t id, const char *path) {
    size_t path_bytes = strlen(path) + 1;
    zp_module_record *module = zp_made_record(made, ZP_LIST_MODULES, sizeof *module + path_bytes);
    module->id = id;
    memcpy(module->path, path, path_bytes);
    return module;
}

zp_cell *zp_made_cell(zp_made_recording *made, zp_cell_kind kind, zp_path_id path, int thread) {
    zp_cell *cell = &made->file.cells[made->file.header.cells.count++];
    *cell = (zp_cell){.path = path, .thread = (uint16_t)thread, .kind = kind};
    return cell;
}

zp_path_id zp_made_path(zp_made_recording *made, zp_path_id parent, void (*function)(void)) {
    zp_path_id id = made->file.header.paths.count++;
    uint64_t address = (uintptr_t)function - _r_debug.r_map->l_addr;
    made->file.paths[id] = (zp_path){parent, ZP_MADE_TEST_MODULE, address};
    return id;
}

const char *zp_made_save(zp_made_recording *made) {
    FILE *out = fopen(made->path, "w");
    if (!out || fwrite(&made->file, sizeof made->file, 1, out) != 1 || fclose(out) != 0) abort();
    return made->path;
}

/* Whatever a snapshot's file holds, the writer leaves it out or makes a graph that the reader
 * accepts and every report can show. Each byte of the input is one small field of the file, so that
 * most indexes are in range and some are just past it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "abi/snapshot.h"
#include "tests/unit/made_recording.h"
#include "views/views.h"
#include "zprof_writer.h"

enum { MOST_ITEMS = 32, CELLS = 3 };

typedef struct {
    const uint8_t *next, *end;
} input;

static zp_made_recording *made;
static char snapshot_path[256];

static void remove_files(void) {
    unlink(snapshot_path);
    zp_made_tear_down((void **)&made);
}

static void make_recording(void) {
    if (zp_made_set_up((void **)&made) != 0) abort();
    zp_path_id path = ZP_PATH_ROOT;
    for (int i = 0; i < CELLS; i++) {
        path = zp_made_path(made, path, make_recording);
        zp_made_cell(made, ZP_CELL_HEAP, path, 0)->heap.allocated = (zp_tally){9, 90};
    }
    ((zp_snapshot_record *)zp_made_record(made, ZP_LIST_SNAPSHOTS, sizeof(zp_snapshot_record)))
        ->uid = 1;
    snprintf(snapshot_path, sizeof snapshot_path, "%s.1" ZP_SNAPSHOT_SUFFIX, zp_made_save(made));
    atexit(remove_files);
}

/* From -8 to -1 for the highest bytes, and otherwise below `limit`. */
static uint64_t take(input *in, unsigned limit) {
    uint8_t byte = in->next < in->end ? *in->next++ : 0;
    return byte >= 248 ? (uint64_t)byte - 256 : byte % limit;
}

static void write_snapshot(input in, FILE *out) {
    zp_snapshot_header header = {.start_unix_ns = made->file.header.start_unix_ns};
    memcpy(header.magic, ZP_SNAPSHOT_MAGIC, sizeof header.magic);
    header.block_count = take(&in, MOST_ITEMS);
    header.root_count = take(&in, 4);
    header.pointer_count = take(&in, 4 * MOST_ITEMS);
    fwrite(&header, sizeof header, 1, out);
    uint64_t address = 0;
    for (size_t i = 0; i < header.block_count % MOST_ITEMS; i++) {
        zp_snapshot_block block = {.address = address += 16 + 16 * take(&in, 8)};
        block.cell = take(&in, CELLS + 2);
        block.size_bytes = take(&in, 200);
        fwrite(&block, sizeof block, 1, out);
    }
    for (size_t i = 0; i < header.pointer_count % (4 * (size_t)MOST_ITEMS); i++) {
        zp_snapshot_pointer pointer = {.block = take(&in, MOST_ITEMS)};
        pointer.word = take(&in, 2 * MOST_ITEMS);
        fwrite(&pointer, sizeof pointer, 1, out);
    }
    for (size_t i = 0; i < header.root_count % 4; i++) {
        zp_snapshot_root root = {.kind = take(&in, ZP_ROOT_KIND_COUNT + 1)};
        root.module = take(&in, 3);
        root.thread = take(&in, 4);
        root.address = root.linked_address = take(&in, 200) << 12;
        fwrite(&root, sizeof root, 1, out);
    }
}

static void show(const ecoprof *profile) {
    static const zp_report_options views[] = {{.view = ZP_VIEW_HEAP},
                                              {.view = ZP_VIEW_HEAP, .json = true, .since = "1"}};
    FILE *out = fopen("/dev/null", "we");
    ecoprof_error error;
    for (size_t i = 0; profile->snapshots.count && i < sizeof views / sizeof *views; i++)
        if (!zp_report_print(profile, "fuzzed", &views[i], out, &error)) abort();
    fclose(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static zp_writer_options options = {.omit_source = true};
    if (!made) make_recording();
    if (!options.symbolizer) options.symbolizer = zp_symbolizer_new();
    FILE *out = fopen(snapshot_path, "we");
    write_snapshot((input){data, data + size}, out);
    fclose(out);

    ecoprof_error error;
    ecoprof *profile = zp_recording_read(made->path, &options, &error);
    if (!profile) abort();
    void *bytes = ecoprof_encode(profile, &size);
    ecoprof *copy = ecoprof_decode(bytes, size, "the profile", &error);
    if (!copy) abort();
    show(copy);
    ecoprof_free(copy);
    ecoprof_free(profile);
    free(bytes);
    return 0;
}

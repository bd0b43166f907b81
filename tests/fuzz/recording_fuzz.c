/* A recording that its program has scribbled on is refused, or gives a profile that the reader
 * accepts. The input is a list of stray writes to a sound recording, which reaches far more of the
 * writer than bytes from nothing would, and needs no seed file that a new layout would outdate. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/timeline.h"
#include "tests/unit/made_recording.h"
#include "zprof_writer.h"

enum { RUNS_PER_SYMBOLIZER = 2000 };

typedef struct {
    uint16_t offset;
    uint8_t bytes[2];
} stray_write;

static zp_made_file sound;

/* Entries of every type, in one chunk that began inside two calls. */
static void add_timeline(zp_made_recording *made) {
    zp_timeline_record *timeline = zp_made_record(made, ZP_LIST_TIMELINE, sizeof *timeline);
    zp_record *room = zp_made_record(made, ZP_LIST_LIMIT - 1, sizeof *room + sizeof(zp_chunk));
    zp_chunk *chunk = (zp_chunk *)(room + 1);
    timeline->flags = ZP_TIMELINE_TIMESTAMPS;
    timeline->ns_per_tick = 1;
    timeline->chunks = (zp_offset)((char *)chunk - (char *)&made->file);
    timeline->chunk_count = 1;
    chunk->call_depth = 2;
    chunk->word_count = ZP_CHUNK_WORDS / 4;
    for (uint32_t i = 0; i < chunk->word_count; i++) chunk->words[i] = i * i / 3 % 128;
}

static void make_sound_recording(void) {
    void *state;
    if (zp_made_set_up(&state) != 0) abort();
    zp_made_recording *made = state;
    zp_path_id path = ZP_PATH_ROOT;
    for (int i = 0; i < ZP_MADE_ENTRIES / 4; i++) {
        path = zp_made_path(made, i % 4 ? path : (zp_path_id)i / 4, make_sound_recording);
        zp_made_cell(made, ZP_CELL_SAMPLE, path, i % 2)->sample =
            (zp_sample_counters){2, 900, 40, 7};
        zp_made_cell(made, ZP_CELL_HEAP, path, 0)->heap.allocated = (zp_tally){9, 90};
        zp_made_cell(made, ZP_CELL_HEAP, path, 1)->heap.released = (zp_tally){4, 40};
    }
    made->file.threads[1].function = path;
    made->file.names[made->file.header.names.count++] = made->file.header.records_end;
    zp_made_record(made, ZP_LIST_NOTES, sizeof(zp_name_record) + 8);
    add_timeline(made);
    sound = made->file;
    zp_made_tear_down(&state);
}

static int write_scribbled(const uint8_t *data, size_t size) {
    static zp_made_file file;
    file = sound;
    size_t file_bytes = sound.header.records_end;
    for (size_t i = 0; i + sizeof(stray_write) <= size; i += sizeof(stray_write)) {
        stray_write stray;
        memcpy(&stray, data + i, sizeof stray);
        memcpy((char *)&file + stray.offset % file_bytes, stray.bytes, sizeof stray.bytes);
    }
    if (size % sizeof(stray_write) == 1) file_bytes -= file_bytes * data[size - 1] / UINT8_MAX;
    int fd = memfd_create("recording", 0);
    if (fd < 0 || write(fd, &file, file_bytes) != (ssize_t)file_bytes) abort();
    return fd;
}

static void check_round_trip(const ecoprof *profile) {
    size_t size;
    ecoprof_error error;
    void *bytes = ecoprof_encode(profile, &size);
    ecoprof *copy = ecoprof_decode(bytes, size, "the profile", &error);
    if (!copy) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    ecoprof_free(copy);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static zp_writer_options options;
    static unsigned runs;
    if (!runs) make_sound_recording();
    if (runs++ % RUNS_PER_SYMBOLIZER == 0) {
        zp_symbolizer_free(options.symbolizer);
        options.symbolizer = zp_symbolizer_new();
    }
    int fd = write_scribbled(data, size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    ecoprof_error error;
    ecoprof *profile = zp_recording_read(path, &options, &error);
    if (profile) check_round_trip(profile);
    ecoprof_free(profile);
    close(fd);
    return 0;
}

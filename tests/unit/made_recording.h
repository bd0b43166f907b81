/* Recordings made by hand, so that a test chooses every counter. */
#ifndef ZP_TESTS_MADE_RECORDING_H
#define ZP_TESTS_MADE_RECORDING_H

#include <limits.h>
#include <stddef.h>

#include "abi/recording.h"

enum { ZP_MADE_PID = 4321, ZP_MADE_TEST_MODULE = 1, ZP_MADE_ENTRIES = 64 };

typedef struct {
    zp_recording_header header;
    zp_thread_entry threads[4];
    zp_offset names[4];
    zp_path paths[ZP_MADE_ENTRIES];
    zp_cell cells[ZP_MADE_ENTRIES];
    _Alignas(8) char records[2 * PATH_MAX];
} zp_made_file;

typedef struct {
    zp_made_file file;
    char folder[64], output[128], path[160];
} zp_made_recording;

/* A cmocka set-up and tear-down. The state is a zp_made_recording in a new folder: a run that
 * exited, with two threads, and the test program as its module ZP_MADE_TEST_MODULE. */
int zp_made_set_up(void **state);
int zp_made_tear_down(void **state);

/* Each adds a zeroed entry. */
void *zp_made_record(zp_made_recording *made, zp_list list, size_t size_bytes);
zp_module_record *zp_made_module(zp_made_recording *made, uint32_t id, const char *path);
zp_cell *zp_made_cell(zp_made_recording *made, zp_cell_kind kind, zp_path_id path, int thread);

/* A path that ends at the start of a function of the test program. */
zp_path_id zp_made_path(zp_made_recording *made, zp_path_id parent, void (*function)(void));

/* Writes the file, and returns its path. */
const char *zp_made_save(zp_made_recording *made);

#endif

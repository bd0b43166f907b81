/* The steps that turn a recording into a profile.
 *
 * Each kind of data has one file here, with one zp_convert_* function that convert.c lists. It
 * reads its cells or records, asks for their stacks, and adds a table. */
#ifndef ZP_WRITER_CONVERT_STEPS_H
#define ZP_WRITER_CONVERT_STEPS_H

#include "writer/stacks/conversion.h"

/* The steps, in order. The first leaves only cells whose path and thread are in their tables, and
 * whose counters, all added together, stay far below INT64_MAX. */
void zp_convert_run(zp_conversion *self);
void zp_convert_samples(zp_conversion *self);
void zp_convert_schedule(zp_conversion *self);
void zp_convert_heap(zp_conversion *self);
void zp_convert_light(zp_conversion *self);
void zp_convert_mappings(zp_conversion *self);
void zp_convert_snapshots(zp_conversion *self);
void zp_convert_footprint(zp_conversion *self);
void zp_convert_copies(zp_conversion *self);
void zp_convert_copy_proofs(zp_conversion *self);
void zp_convert_waits(zp_conversion *self);
void zp_convert_spans(zp_conversion *self);
void zp_convert_routes(zp_conversion *self);
void zp_convert_calls(zp_conversion *self);
void zp_convert_history(zp_conversion *self);
void zp_convert_timeline(zp_conversion *self);
void zp_convert_build_notes(zp_conversion *self);
void zp_convert_compile_commands(zp_conversion *self);
void zp_convert_source(zp_conversion *self);
void zp_convert_warnings(zp_conversion *self);
void zp_warn_of_stacks(zp_conversion *self); /* a part of that */

/* holds.c */

/* A wait that was still going on at the end. `lock` is as in zp_waiter_record. */
typedef struct {
    uint32_t lock;
    int64_t wait_ns;
} zp_open_wait;

/* Part of zp_convert_waits. */
void zp_convert_holds(zp_conversion *self, const zp_open_wait *open_waits, size_t open_count);

/* light.c */

/* Leaves only whole counts in a cell of light mode. Other cells stay as they are. */
void zp_settle_light_cell(const zp_recording_header *header, zp_cell *cell);
/* The mean number of bytes between sampled blocks; at least 1. */
int64_t zp_mean_sample_bytes(const zp_recording *recording);

/* convert.c: frees all but the profile and the recording. */
void zp_conversion_release(zp_conversion *self);

/* warnings.c */

/* Says what the names or lines of the opened modules lack. */
void zp_warn_of_names(zp_conversion *self);
/* Whether `warning` is such a one, and begins with the binary at `path`. */
bool zp_warning_is_of_names(const char *warning, const char *path);

/* source.c */
bool zp_keeps_source(const zp_conversion *self);
bool zp_warning_is_of_missing_source(const char *warning);

/* call_functions.c: equal for a probe's function and the symbolizer's. */
uint64_t zp_function_identity(const ecoprof_function *function);

/* mappings.c */

/* Returns 0 unless the cell counts mappings of the program's own. */
ecoprof_id zp_stack_of_mapping(zp_conversion *self, const zp_cell *cell);

/* run.c */

/* The text of an entry of the names table; 0 for none. */
ecoprof_string zp_string_of_name(zp_conversion *self, uint32_t name);

/* spans.c */

/* The function that a detail with ZP_SPAN_NAMED_BY_PATH names, or 0. */
ecoprof_id zp_function_of_span(zp_conversion *self, uint32_t detail);

/* Part of zp_convert_warnings. */
void zp_warn_of_unseen_allocators(zp_conversion *self);

/* copy_proofs.c: without any, a profile needs neither proofs nor what a patch takes. */
bool zp_has_constructor_copies(const zp_recording *recording);

#endif

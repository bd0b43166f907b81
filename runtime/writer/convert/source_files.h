/* Finds the source file that a binary was built from, and never another of the same name.
 *
 * A build may have recorded a file's MD5, which settles it. Failing that, a file is believed at the
 * absolute path that the build gave, and elsewhere only if it fits the lines and names known. */
#ifndef ZP_WRITER_SOURCE_FILES_H
#define ZP_WRITER_SOURCE_FILES_H

#include "writer/base/pool.h"
#include "zprof_writer.h"

/* A place that is on a stack, and where its function starts if that is in the same file. */
typedef struct {
    ecoprof_string file;
    uint32_t function_line, line, column;
    const char *function;
    ecoprof_id module;
} zp_wanted_line;

typedef struct {
    const char *name;   /* as the debug information has it */
    const char *digest; /* in hexadecimal; "" if unknown */
    uint64_t built_ns;  /* 0 if unknown */
    const zp_wanted_line *lines;
    size_t line_count;
    const char *folders[2]; /* the run's and the binary's; either may be NULL */
    const char *build_id;
    const zp_symbol_places *places; /* or NULL */
} zp_source_request;

typedef struct {
    zp_pool pool;
    ZP_ARRAY(const char *) lines; /* line 1 is the first */
    const char *path;             /* where it is; NULL if the name should stay */
    bool is_edited;               /* the file at its own path is newer than the build, or differs */
} zp_source_file;

/* Fills a zeroed `file`, whose pool and lines the caller frees in either case. */
bool zp_source_file_find(const zp_source_request *request, zp_source_file *file);

#endif

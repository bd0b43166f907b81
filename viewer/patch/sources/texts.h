/* The files that a patch reads, and the text that it would insert into them. Every fix only
 * inserts, and never a newline, so a line has the same number before and after. */
#ifndef ZP_PATCH_SOURCES_TEXTS_H
#define ZP_PATCH_SOURCES_TEXTS_H

#include <stdint.h>
#include <stdio.h>

#include "containers/map.h"
#include "containers/strings.h"

typedef struct {
    char *path; /* absolute, and without links */
    char *text; /* with a NUL after it */
    size_t size_bytes;
    int64_t modified_unix_ns;
} zp_source;

/* All zero is empty. */
typedef struct {
    ZP_ARRAY(zp_source *) files;
    zp_map numbers; /* a hash of a path -> 1 + an index of files */
} zp_texts;

/* Reads each file once, so equal files are equal pointers. NULL unless it is a readable file. */
const zp_source *zp_source_open(zp_texts *sources, const char *path);
void zp_texts_free(zp_texts *sources);

/* A stretch of a file, from `start` up to `end`. */
typedef struct {
    const zp_source *source;
    size_t start, end;
} zp_stretch;

/* The character at that place, or the whole line if `column` is 0. Empty if there is no such. */
zp_stretch zp_source_place(const zp_source *source, uint32_t line, uint32_t column);

static inline bool zp_stretches_meet(zp_stretch one, zp_stretch other) {
    return one.source == other.source && one.start < other.end && other.start < one.end;
}

/* Whether `word` stands at `offset`, and is not part of a longer name. */
bool zp_text_has_word_at(const char *text, size_t offset, const char *word);
bool zp_text_has_word(const char *text, const char *word);

/* Adds the C++ files in and below `folder` that hold `word`. Hidden folders are passed over.
 * Returns false if there are too many files to look through. */
bool zp_texts_search(const char *folder, const char *word, zp_strings *paths);

/* What follows `folder` in the file's path, or NULL if it is elsewhere. */
const char *zp_source_path_in(const zp_source *source, const char *folder);

typedef struct {
    const zp_source *source;
    size_t offset;
    const char *text; /* a literal */
} zp_insertion;

/* In order of file and offset. */
typedef ZP_ARRAY(zp_insertion) zp_insertions;

/* Does nothing if it is there already. */
void zp_insertions_add(zp_insertions *insertions, zp_insertion insertion);
/* Where the character at `offset` ends up. */
size_t zp_insertions_shift(const zp_insertions *insertions, const zp_source *source, size_t offset);
/* Writes the stretch with the insertions made. */
void zp_insertions_write(const zp_insertions *insertions, zp_stretch stretch, FILE *out);

/* diff.c: writes a unified diff, for `git apply` or `patch -p1` in `folder`. */
void zp_diff_write(const zp_insertions *insertions, const char *folder, FILE *out);

#endif

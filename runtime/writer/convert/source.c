/* Stores the text of the user's functions that have a cost, so that a profile reads the same on
 * another machine. Lines that are on a stack are always kept; the lines around them, while there is
 * room. */
#include <unistd.h>

#include "writer/base/files.h"
#include "writer/convert/steps.h"

enum {
    MAX_FILE_BYTES = 32 << 20,
    MAX_LINE_BYTES = 500,
    MAX_FUNCTION_LINES = 2000,
    MAX_SURROUNDING_LINES = 50000,
};

/* A line that is on a stack, and where its function starts if that is in the same file. */
typedef struct {
    ecoprof_string file;
    uint32_t function_line, line;
    ecoprof_id module;
} wanted_line;

typedef struct {
    ecoprof *profile;
    ecoprof_string file;
    ZP_ARRAY(const char *) lines; /* line 1 is the first */
    size_t surrounding_count;
} source_file;

static int compare_wanted(const void *left, const void *right) {
    const wanted_line *a = left, *b = right;
    if (a->file != b->file) return a->file < b->file ? -1 : 1;
    return (a->function_line > b->function_line) - (a->function_line < b->function_line);
}

/* Returns the text, which the caller frees, or NULL. */
static char *read_text(const char *path, uint64_t *modified_ns) {
    int fd = zp_file_open(path);
    if (fd < 0) return NULL;
    struct stat status;
    char *text = NULL;
    if (fstat(fd, &status) == 0 && status.st_size <= MAX_FILE_BYTES) {
        text = zp_allocate((size_t)status.st_size + 1, 1);
        *modified_ns = zp_file_modified_ns(&status);
        if (!zp_file_read(fd, 0, text, (size_t)status.st_size)) *text = '\0';
    }
    close(fd);
    return text;
}

static void split_lines(source_file *source, char *text) {
    source->lines.count = 0;
    while (*text) {
        ZP_PUSH(&source->lines, text);
        char *end = strchrnul(text, '\n');
        if (end > text && end[-1] == '\r') end[-1] = '\0';
        text = *end ? end + 1 : end;
        *end = '\0';
    }
}

static void keep_line(source_file *source, size_t line) {
    if (line < 1 || line > source->lines.count) return;
    const char *text = source->lines.items[line - 1];
    size_t length = strnlen(text, MAX_LINE_BYTES);
    while (length && (text[length] & 0xc0) == 0x80) length--; /* not within a UTF-8 character */
    ecoprof_string kept = ecoprof_add_bytes(source->profile, text, length);
    ecoprof_add_source_line(source->profile,
                            (ecoprof_source_line){source->file, (uint32_t)line, kept});
}

/* Debug information does not say where a function ends. It is taken to end at the first line, from
 * its last costly one on, that closes a brace and is indented no more than its first. */
static void keep_function(source_file *source, size_t first, size_t last_costly) {
    if (first < 1 || first > source->lines.count) return;
    size_t indent = strspn(source->lines.items[first - 1], " \t");
    for (size_t line = first; line <= source->lines.count && line - first < MAX_FUNCTION_LINES &&
                              source->surrounding_count < MAX_SURROUNDING_LINES;
         line++, source->surrounding_count++) {
        keep_line(source, line);
        const char *text = source->lines.items[line - 1];
        if (line >= last_costly && strspn(text, " \t") <= indent && strchr(text, '}')) return;
    }
}

static void keep_lines(source_file *source, const wanted_line *wanted, size_t count) {
    uint32_t last_costly = 0;
    for (size_t i = 0; i < count; i++) {
        keep_line(source, wanted[i].line);
        if (wanted[i].line > last_costly) last_costly = wanted[i].line;
        if (i + 1 < count && wanted[i + 1].function_line == wanted[i].function_line) continue;
        keep_function(source, wanted[i].function_line, last_costly);
        last_costly = 0;
    }
}

static bool is_newer_than_module(const zp_conversion *self, ecoprof_id id, uint64_t modified_ns) {
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module *module = &self->modules.items[i];
        if (!module->binary || module->id != id) continue;
        uint64_t built_ns = zp_binary_describe(module->binary).modified_ns;
        return built_ns && modified_ns > built_ns;
    }
    return false;
}

/* Returns whether the file has changed since it was compiled. */
static bool keep_file(zp_conversion *self, source_file *source, const wanted_line *wanted,
                      size_t count) {
    source->file = wanted->file;
    const char *path = zp_file_resolve(&self->recording->pool, self->recording->header.directory,
                                       ecoprof_text(self->profile, wanted->file));
    uint64_t modified_ns = 0;
    char *text = read_text(path, &modified_ns);
    if (!text) return false;
    split_lines(source, text);
    keep_lines(source, wanted, count);
    free(text);
    return is_newer_than_module(self, wanted->module, modified_ns);
}

void zp_convert_source(zp_conversion *self) {
    ecoprof *profile = self->profile;
    if (self->options->omit_source || (self->recording->header.flags & ZP_RECORDING_NO_SOURCE))
        return;
    ZP_ARRAY(wanted_line) wanted = {0};
    for (size_t i = 1; i < profile->frames.count; i++) {
        const ecoprof_frame *frame = &profile->frames.items[i];
        const ecoprof_function *function = &profile->functions.items[frame->function];
        if (!(function->flags & ECOPROF_FUNCTION_USER) || !frame->file) continue;
        uint32_t function_line = function->file == frame->file ? function->line : 0;
        ZP_PUSH(&wanted, (wanted_line){frame->file, function_line, frame->line, function->module});
    }
    if (wanted.count) qsort(wanted.items, wanted.count, sizeof *wanted.items, compare_wanted);

    source_file source = {.profile = profile};
    ecoprof_string changed = 0;
    for (size_t first = 0, end = 0; first < wanted.count; first = end) {
        while (end < wanted.count && wanted.items[end].file == wanted.items[first].file) end++;
        if (keep_file(self, &source, wanted.items + first, end - first)) changed = source.file;
    }
    if (changed)
        ecoprof_add_warning(profile,
                            "%s was edited after the build, so the source shown may be off; "
                            "rebuild",
                            zp_base_name(ecoprof_text(profile, changed)));
    free((void *)source.lines.items);
    free(wanted.items);
}

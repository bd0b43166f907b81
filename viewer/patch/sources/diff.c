/* Writes insertions as a unified diff. The changed lines are known, so nothing is compared.
 *
 * There is no "diff --git" line, because with one `git apply` takes paths from the top of the
 * repository, and silently skips the file if it runs in a subfolder. */
#include "patch/sources/texts.h"

enum { CONTEXT_LINES = 3 };

typedef struct {
    zp_stretch stretch; /* with its newline */
    bool is_changed;
} line;

typedef ZP_ARRAY(line) lines;

static lines split_lines(const zp_source *source, const zp_insertions *insertions) {
    lines all = {0};
    for (size_t start = 0, end; start < source->size_bytes; start = end) {
        const char *newline = memchr(source->text + start, '\n', source->size_bytes - start);
        end = newline ? (size_t)(newline - source->text) + 1 : source->size_bytes;
        line next = {{source, start, end}, false};
        for (size_t i = 0; i < insertions->count; i++) {
            const zp_insertion *at = &insertions->items[i];
            next.is_changed |= at->source == source && at->offset >= start && at->offset < end;
        }
        ZP_PUSH(&all, next);
    }
    return all;
}

static void write_line(char sign, zp_stretch stretch, const zp_insertions *insertions, FILE *out) {
    fputc(sign, out);
    zp_insertions_write(insertions, stretch, out);
    if (stretch.source->text[stretch.end - 1] != '\n')
        fputs("\n\\ No newline at end of file\n", out);
}

static void write_hunk(const line *all, size_t first, size_t end, const zp_insertions *insertions,
                       FILE *out) {
    const zp_insertions none = {0};
    fprintf(out, "@@ -%zu,%zu +%zu,%zu @@\n", first + 1, end - first, first + 1, end - first);
    for (size_t start = first, past = first; start < end; start = past) {
        bool is_changed = all[start].is_changed;
        for (; past < end && all[past].is_changed == is_changed; past++)
            write_line(is_changed ? '-' : ' ', all[past].stretch, &none, out);
        for (size_t i = start; is_changed && i < past; i++)
            write_line('+', all[i].stretch, insertions, out);
    }
}

static void write_file(const zp_source *source, const char *name, const zp_insertions *insertions,
                       FILE *out) {
    /* A tab ends a name. The words after it let -o tell this diff from one of the user's. */
    fprintf(out, "--- a/%s\t(as zprof profiled it)\n+++ b/%s%s\n", name, name,
            strchr(name, ' ') ? "\t" : "");
    lines all = split_lines(source, insertions);
    for (size_t at = 0; at < all.count; at++) {
        if (!all.items[at].is_changed) continue;
        size_t first = at < CONTEXT_LINES ? 0 : at - CONTEXT_LINES;
        for (size_t next = at + 1; next < all.count && next <= at + 2 * CONTEXT_LINES + 1; next++)
            if (all.items[next].is_changed) at = next;
        size_t end = at + 1 + CONTEXT_LINES;
        write_hunk(all.items, first, end < all.count ? end : all.count, insertions, out);
    }
    free(all.items);
}

void zp_diff_write(const zp_insertions *insertions, const char *folder, FILE *out) {
    for (size_t i = 0; i < insertions->count; i++) {
        const zp_source *source = insertions->items[i].source;
        if (i == 0 || source != insertions->items[i - 1].source)
            write_file(source, zp_source_path_in(source, folder), insertions, out);
    }
}

/* Reading and searching source files, and inserting into copies of them. */
#include "patch/sources/texts.h"

#include <ctype.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 32 << 20, MAX_SEARCHED_ENTRIES = 500000 };

static bool read_file(const char *path, zp_source *source) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES)
        return false;
    FILE *in = fopen(path, "re");
    if (!in) return false;
    source->text = zp_allocate((size_t)status.st_size + 1, 1);
    source->size_bytes = fread(source->text, 1, (size_t)status.st_size, in);
    source->modified_unix_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    fclose(in);
    return true;
}

const zp_source *zp_source_open(zp_texts *sources, const char *path) {
    zp_source source = {.path = realpath(path, NULL)};
    if (!source.path) return NULL;
    uint32_t *number = zp_map_at(&sources->numbers, zp_hash_text(source.path));
    if (*number || !read_file(source.path, &source)) {
        free(source.path);
        return *number ? sources->files.items[*number - 1] : NULL;
    }
    zp_source *kept = zp_allocate(1, sizeof *kept);
    *kept = source;
    ZP_PUSH(&sources->files, kept);
    *number = sources->files.count;
    return kept;
}

void zp_texts_free(zp_texts *sources) {
    for (size_t i = 0; i < sources->files.count; i++) {
        free(sources->files.items[i]->path);
        free(sources->files.items[i]->text);
        free(sources->files.items[i]);
    }
    free((void *)sources->files.items);
    zp_map_free(&sources->numbers);
}

zp_stretch zp_source_place(const zp_source *source, uint32_t line, uint32_t column) {
    const char *text = source->text;
    for (uint32_t at = 1; at < line && text; at++)
        text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
    size_t length = text ? strcspn(text, "\n") : 0;
    if (!text || !line || column > length) return (zp_stretch){source, 0, 0};
    size_t start = (size_t)(text - source->text);
    return column ? (zp_stretch){source, start + column - 1, start + column}
                  : (zp_stretch){source, start, start + length};
}

static bool is_of_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

bool zp_text_has_word_at(const char *text, size_t offset, const char *word) {
    return *word && zp_starts_with(text + offset, word) &&
           !is_of_name(text[offset + strlen(word)]) && !(offset && is_of_name(text[offset - 1]));
}

bool zp_text_has_word(const char *text, const char *word) {
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if (zp_text_has_word_at(text, (size_t)(at - text), word)) return true;
    return false;
}

static bool is_cxx_file(const char *name) {
    return fnmatch("*.@([hHC]|[ch]pp|[ch]xx|[ch]++|cc|hh|[it]pp|in[cl]|tcc|cppm)", name,
                   FNM_EXTMATCH) == 0;
}

bool zp_texts_search(const char *folder, const char *word, zp_strings *paths) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk) return false;
    size_t count = 0;
    for (FTSENT *entry; count < MAX_SEARCHED_ENTRIES && (entry = fts_read(walk)); count++) {
        if (entry->fts_level > 0 && *entry->fts_name == '.') fts_set(walk, entry, FTS_SKIP);
        zp_source source = {0};
        if (entry->fts_info == FTS_F && is_cxx_file(entry->fts_name) &&
            read_file(entry->fts_path, &source) && zp_text_has_word(source.text, word))
            ZP_PUSH(paths, zp_format("%s", entry->fts_path));
        free(source.text);
    }
    fts_close(walk);
    return count < MAX_SEARCHED_ENTRIES;
}

const char *zp_source_path_in(const zp_source *source, const char *folder) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    bool is_inside = strncmp(source->path, folder, length) == 0 && source->path[length] == '/';
    return is_inside ? source->path + length + 1 : NULL;
}

static int compare_insertions(const zp_insertion *one, const zp_insertion *other) {
    if (one->source != other->source) return strcmp(one->source->path, other->source->path);
    if (one->offset != other->offset) return one->offset < other->offset ? -1 : 1;
    return strcmp(one->text, other->text);
}

void zp_insertions_add(zp_insertions *insertions, zp_insertion insertion) {
    size_t place = 0;
    for (; place < insertions->count; place++) {
        int order = compare_insertions(&insertion, &insertions->items[place]);
        if (order == 0) return;
        if (order < 0) break;
    }
    ZP_PUSH(insertions, insertion);
    zp_insertion *at = &insertions->items[place];
    memmove(at + 1, at, (insertions->count - 1 - place) * sizeof *at);
    *at = insertion;
}

size_t zp_insertions_shift(const zp_insertions *insertions, const zp_source *source,
                           size_t offset) {
    size_t shifted = offset;
    for (size_t i = 0; i < insertions->count; i++)
        if (insertions->items[i].source == source && insertions->items[i].offset <= offset)
            shifted += strlen(insertions->items[i].text);
    return shifted;
}

void zp_insertions_write(const zp_insertions *insertions, zp_stretch stretch, FILE *out) {
    size_t written = stretch.start;
    for (size_t i = 0; i < insertions->count; i++) {
        const zp_insertion *next = &insertions->items[i];
        if (next->source != stretch.source || next->offset < written || next->offset >= stretch.end)
            continue;
        fwrite(stretch.source->text + written, 1, next->offset - written, out);
        fputs(next->text, out);
        written = next->offset;
    }
    fwrite(stretch.source->text + written, 1, stretch.end - written, out);
}

/* Stores the text of the user's functions that have a cost, so that a profile reads the same on
 * another machine. Lines that are on a stack are always kept; the lines around them, while there is
 * room. */
#include <stdio.h>

#include "abi/source_digests.h"
#include "writer/base/files.h"
#include "writer/convert/source_files.h"
#include "writer/convert/steps.h"
#include "writer/symbols/rust_names.h"

enum {
    MAX_LINE_BYTES = 500,
    MAX_FUNCTION_LINES = 2000,
    MAX_SURROUNDING_LINES = 50000,
};

#define MISSING_TABLE "missing_sources"
#define MISSING_WARNING "the source of "

/* What the build says of a file. */
typedef struct {
    char digest[2 * ZP_SOURCE_DIGEST_BYTES + 1]; /* "" if unknown, "?" if files share the name */
    uint64_t built_ns;
} build_facts;

typedef struct {
    ecoprof *profile;
    const char *folder;
    const zp_symbol_places *places;
    ZP_ARRAY(zp_wanted_line) wanted; /* by file, and then by function */
    ZP_ARRAY(build_facts) facts;
    zp_map fact_numbers; /* a hash of a wanted file's name -> 1 + an index of facts */
    zp_map moves;        /* a file's name -> its path, where they differ */
    ecoprof_string missing, edited;
    size_t missing_count;

    /* The file in hand. */
    ecoprof_string file;
    zp_source_file text;
    size_t surrounding_count;
} source_keeper;

static int compare_wanted(const void *left, const void *right) {
    const zp_wanted_line *a = left, *b = right;
    if (a->file != b->file) return a->file < b->file ? -1 : 1;
    return (a->function_line > b->function_line) - (a->function_line < b->function_line);
}

static void keep_line(source_keeper *source, size_t line) {
    if (line < 1 || line > source->text.lines.count) return;
    const char *text = source->text.lines.items[line - 1];
    size_t length = strnlen(text, MAX_LINE_BYTES);
    while (length && (text[length] & 0xc0) == 0x80) length--; /* not within a UTF-8 character */
    ecoprof_string kept = ecoprof_add_bytes(source->profile, text, length);
    ecoprof_add_source_line(source->profile,
                            (ecoprof_source_line){source->file, (uint32_t)line, kept});
}

/* Debug information does not say where a function ends. It is taken to end at the first line, from
 * its last costly one on, that closes a brace and is indented no more than its first. */
static void keep_function(source_keeper *source, size_t first, size_t last_costly) {
    if (first < 1 || first > source->text.lines.count) return;
    size_t indent = strspn(source->text.lines.items[first - 1], " \t");
    for (size_t line = first;
         line <= source->text.lines.count && line - first < MAX_FUNCTION_LINES &&
         source->surrounding_count < MAX_SURROUNDING_LINES;
         line++, source->surrounding_count++) {
        keep_line(source, line);
        const char *text = source->text.lines.items[line - 1];
        if (line >= last_costly && strspn(text, " \t") <= indent && strchr(text, '}')) return;
    }
}

static void keep_lines(source_keeper *source, const zp_wanted_line *wanted, size_t count) {
    uint32_t last_costly = 0;
    for (size_t i = 0; i < count; i++) {
        keep_line(source, wanted[i].line);
        if (wanted[i].line > last_costly) last_costly = wanted[i].line;
        if (i + 1 < count && wanted[i + 1].function_line == wanted[i].function_line) continue;
        keep_function(source, wanted[i].function_line, last_costly);
        last_costly = 0;
    }
}

static build_facts *facts_of(source_keeper *self, const char *name) {
    uint32_t number = zp_map_get(&self->fact_numbers, zp_hash_text(name));
    return number ? &self->facts.items[number - 1] : NULL;
}

/* A profile keeps these for the files that it lacks, so that they can be checked later. */
static void recall_facts(source_keeper *self) {
    const ecoprof_table *table = ecoprof_find_table(self->profile, MISSING_TABLE);
    const int64_t *files = ecoprof_find_column(table, "file", ECOPROF_STRING);
    const int64_t *digests = ecoprof_find_column(table, "md5", ECOPROF_STRING);
    for (size_t row = 0; files && digests && row < table->row_count; row++) {
        build_facts *facts = facts_of(self, ecoprof_text(self->profile, files[row]));
        if (facts)
            (void)snprintf(facts->digest, sizeof facts->digest, "%s",
                           ecoprof_text(self->profile, digests[row]));
    }
}

static void record_facts(ecoprof *profile, ecoprof_string file, const build_facts *facts) {
    static const ecoprof_column columns[] = {{"file", ECOPROF_STRING, NULL},
                                             {"md5", ECOPROF_STRING, NULL}};
    if (!*facts->digest) return;
    ecoprof_table *table = (ecoprof_table *)ecoprof_find_table(profile, MISSING_TABLE);
    if (!table && profile->tables.count < ECOPROF_MAX_TABLES)
        table = ecoprof_add_table(profile, MISSING_TABLE, columns, ZP_COUNT_OF(columns));
    if (table && table->column_count == ZP_COUNT_OF(columns))
        ecoprof_add_row(table, (int64_t[]){file, ecoprof_add_string(profile, facts->digest)});
}

/* Lists the places in the user's files of which the profile has no text yet. */
static void list_wanted(source_keeper *self) {
    const ecoprof *profile = self->profile;
    zp_map stored = {0};
    for (size_t i = 1; i < profile->source_lines.count; i++)
        *zp_map_at(&stored, profile->source_lines.items[i].file) = 1;
    for (size_t i = 1; i < profile->frames.count; i++) {
        const ecoprof_frame *frame = &profile->frames.items[i];
        const ecoprof_function *function = &profile->functions.items[frame->function];
        if (!(function->flags & ECOPROF_FUNCTION_USER) || !frame->file || !frame->line ||
            zp_map_get(&stored, frame->file))
            continue;
        ZP_PUSH(&self->wanted,
                (zp_wanted_line){frame->file, function->file == frame->file ? function->line : 0,
                                 frame->line, frame->column, ecoprof_text(profile, function->name),
                                 function->module});
        uint32_t *number =
            zp_map_at(&self->fact_numbers, zp_hash_text(ecoprof_text(profile, frame->file)));
        if (*number) continue;
        ZP_PUSH(&self->facts, (build_facts){0});
        *number = self->facts.count;
    }
    zp_map_free(&stored);
    if (self->wanted.count)
        qsort(self->wanted.items, self->wanted.count, sizeof *self->wanted.items, compare_wanted);
    recall_facts(self);
}

static void keep_file(source_keeper *self, const zp_wanted_line *wanted, size_t count) {
    ecoprof *profile = self->profile;
    const char *name = ecoprof_text(profile, wanted->file);
    const build_facts *facts = facts_of(self, name);
    ecoprof_id module = 0;
    for (size_t i = 0; i < count && !module; i++) module = wanted[i].module;
    ecoprof_module binary = profile->modules.items[module];
    self->text = (zp_source_file){0};
    zp_source_request request = {
        name,
        facts->digest,
        facts->built_ns,
        wanted,
        count,
        .folders = {self->folder,
                    module ? zp_file_folder(&self->text.pool, ecoprof_text(profile, binary.path))
                           : NULL},
        .build_id = ecoprof_text(profile, binary.build_id),
        .places = self->places,
    };
    if (zp_source_file_find(&request, &self->text)) {
        self->file = self->text.path ? ecoprof_add_string(profile, self->text.path) : wanted->file;
        if (self->file != wanted->file) *zp_map_at(&self->moves, wanted->file) = self->file;
        keep_lines(self, wanted, count);
    } else {
        record_facts(profile, wanted->file, facts);
        if (!self->text.is_edited && !zp_rust_is_library_path(name) && !self->missing_count++)
            self->missing = wanted->file;
    }
    if (self->text.is_edited) self->edited = wanted->file;
    free((void *)self->text.lines.items);
    zp_pool_free(&self->text.pool);
}

/* This changes entries in place, so no function or frame may be added after it. */
static void move_files(source_keeper *self) {
    ecoprof *profile = self->profile;
    for (size_t i = 1; i < profile->functions.count; i++) {
        ecoprof_string *file = &profile->functions.items[i].file;
        *file = zp_map_get(&self->moves, *file) ?: *file;
    }
    for (size_t i = 1; i < profile->frames.count; i++) {
        ecoprof_string *file = &profile->frames.items[i].file;
        *file = zp_map_get(&self->moves, *file) ?: *file;
    }
}

static void warn(const source_keeper *self) {
    ecoprof *profile = self->profile;
    if (self->edited)
        ecoprof_add_warning(
            profile,
            "%s was edited after the build, so its source is left out or may be off; rebuild",
            zp_base_name(ecoprof_text(profile, self->edited)));
    if (self->missing)
        ecoprof_add_warning(
            profile,
            MISSING_WARNING
            "%s%s was not found as it was built; say where it is with --source-map FROM=TO",
            ecoprof_text(profile, self->missing),
            self->missing_count > 1 ? " and of other files" : "");
}

static void keep_files(source_keeper *self) {
    const zp_wanted_line *wanted = self->wanted.items;
    for (size_t first = 0, end = 0; first < self->wanted.count; first = end) {
        while (end < self->wanted.count && wanted[end].file == wanted[first].file) end++;
        keep_file(self, wanted + first, end - first);
    }
    move_files(self);
    warn(self);
    free(self->wanted.items);
    free(self->facts.items);
    zp_map_free(&self->fact_numbers);
    zp_map_free(&self->moves);
}

static void note_digest(const char *file, const uint8_t *digest, void *context) {
    build_facts *facts = facts_of(context, file);
    if (!facts) return;
    char digits[sizeof facts->digest];
    for (size_t i = 0; i < ZP_SOURCE_DIGEST_BYTES; i++)
        (void)snprintf(digits + 2 * i, 3, "%02x", digest[i]);
    bool conflicts = *facts->digest && strcmp(facts->digest, digits) != 0;
    (void)snprintf(facts->digest, sizeof facts->digest, "%s", conflicts ? "?" : digits);
}

bool zp_keeps_source(const zp_conversion *self) {
    return !self->options->omit_source && !(self->recording->header.flags & ZP_RECORDING_NO_SOURCE);
}

void zp_convert_source(zp_conversion *self) {
    if (!zp_keeps_source(self)) return;
    source_keeper source = {.profile = self->profile,
                            .folder = self->recording->header.directory,
                            .places = self->options->places};
    list_wanted(&source);
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module *module = &self->modules.items[i];
        if (!module->binary) continue;
        zp_binary_visit_digests(module->binary, note_digest, &source);
        uint64_t built_ns = zp_binary_describe(module->binary).modified_ns;
        for (size_t k = 0; k < source.wanted.count; k++)
            if (source.wanted.items[k].module == module->id)
                facts_of(&source, ecoprof_text(self->profile, source.wanted.items[k].file))
                    ->built_ns = built_ns;
    }
    keep_files(&source);
}

bool zp_warning_is_of_missing_source(const char *warning) {
    return zp_starts_with(warning, MISSING_WARNING);
}

void zp_profile_find_source(ecoprof *profile) {
    for (size_t i = profile->warnings.count; i-- > 1;)
        if (zp_warning_is_of_missing_source(ecoprof_text(profile, profile->warnings.items[i].text)))
            ecoprof_remove_warning(profile, (ecoprof_id)i);
    source_keeper source = {.profile = profile};
    list_wanted(&source);
    keep_files(&source);
}

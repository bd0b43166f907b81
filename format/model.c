/* Building a profile. Strings and list entries are interned through hash indexes. A list's index
 * is built on first need, so reading a large profile pays for none that it does not use. */
#include "tables/lists.h"

#include "containers/array.h"
#include "containers/map.h"
#include "heap/graph.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ecoprof profile;
    zp_index strings;
    zp_index lists[ZP_LIST_KINDS];
} indexed_profile;

ecoprof *ecoprof_create(void) {
    ecoprof *profile = zp_allocate(1, sizeof(indexed_profile));
    ZP_PUSH(&profile->strings, "");
    for (zp_list_kind kind = 0; kind < ZP_LIST_KINDS; kind++) zp_list_extend(profile, kind, 1);
    return profile;
}

void ecoprof_free(ecoprof *profile) {
    if (!profile) return;
    indexed_profile *indexes = (indexed_profile *)profile;
    for (size_t i = 1; i < profile->strings.count; i++) free((char *)profile->strings.items[i]);
    free(profile->strings.items);
    zp_index_free(&indexes->strings);
    for (zp_list_kind kind = 0; kind < ZP_LIST_KINDS; kind++) {
        free(zp_list_of(profile, kind)->fields);
        zp_index_free(&indexes->lists[kind]);
    }
    for (size_t i = 0; i < profile->tables.count; i++) zp_table_free(profile->tables.items[i]);
    free(profile->tables.items);
    for (size_t i = 0; i < zp_snapshot_count(profile); i++)
        zp_graph_free(zp_snapshot_at(profile, i)->graph);
    free(profile->snapshots.items);
    free(profile->facts.items);
    free(profile);
}

typedef struct {
    const ecoprof *profile;
    const char *text;
    size_t length;
} string_key;

static bool is_string(const void *wanted, uint32_t id) {
    const string_key *key = wanted;
    const char *text = ecoprof_text(key->profile, id);
    return strncmp(text, key->text, key->length) == 0 && text[key->length] == '\0';
}

ecoprof_string ecoprof_add_bytes(ecoprof *profile, const char *text, size_t length) {
    if (length > ECOPROF_MAX_STRING_BYTES) length = ECOPROF_MAX_STRING_BYTES;
    if (length == 0 || text[0] == '\0') return 0;
    string_key key = {profile, text, strnlen(text, length)};
    zp_index *index = &((indexed_profile *)profile)->strings;
    uint64_t hash = zp_hash_bytes(text, key.length);
    ecoprof_string id = zp_index_find(index, hash, is_string, &key);
    if (id) return id;

    id = profile->strings.count;
    ZP_PUSH(&profile->strings, memcpy(zp_allocate(key.length + 1, 1), text, key.length));
    zp_index_add(index, hash, id);
    return id;
}

ecoprof_string ecoprof_add_string(ecoprof *profile, const char *text) {
    return text ? ecoprof_add_bytes(profile, text, strlen(text)) : 0;
}

typedef struct {
    const zp_any_list *list;
    const zp_list_shape *shape;
    const void *entry;
} entry_key;

static bool is_entry(const void *wanted, uint32_t id) {
    const entry_key *key = wanted;
    return memcmp(key->list->fields + id * key->shape->field_count, key->entry,
                  key->shape->key_fields * sizeof(uint32_t)) == 0;
}

static uint64_t hash_entry(zp_list_kind kind, const void *entry) {
    return zp_hash_bytes(entry, zp_list_shapes[kind].key_fields * sizeof(uint32_t));
}

static ecoprof_id find_entry(const ecoprof *profile, zp_list_kind kind, const void *entry) {
    entry_key key = {zp_list_of(profile, kind), &zp_list_shapes[kind], entry};
    const zp_index *index = &((const indexed_profile *)profile)->lists[kind];
    return zp_index_find(index, hash_entry(kind, entry), is_entry, &key);
}

void zp_list_index(ecoprof *profile, zp_list_kind kind) {
    zp_index *index = &((indexed_profile *)profile)->lists[kind];
    const zp_any_list *list = zp_list_of(profile, kind);
    size_t width = zp_list_shapes[kind].field_count;
    for (size_t id = index->count + 1; id < list->count; id++)
        zp_index_add(index, hash_entry(kind, list->fields + id * width), id);
}

static ecoprof_id append_entry(ecoprof *profile, zp_list_kind kind, const void *entry) {
    memcpy(zp_list_extend(profile, kind, 1), entry,
           zp_list_shapes[kind].field_count * sizeof(uint32_t));
    zp_list_index(profile, kind);
    return zp_list_of(profile, kind)->count - 1;
}

static ecoprof_id intern_entry(ecoprof *profile, zp_list_kind kind, const void *entry) {
    zp_list_index(profile, kind);
    ecoprof_id id = find_entry(profile, kind, entry);
    return id ? id : append_entry(profile, kind, entry);
}

ecoprof_id ecoprof_add_module(ecoprof *profile, ecoprof_module module) {
    return intern_entry(profile, ZP_MODULES, &module);
}

ecoprof_id ecoprof_add_function(ecoprof *profile, ecoprof_function function) {
    return intern_entry(profile, ZP_FUNCTIONS, &function);
}

ecoprof_id ecoprof_add_frame(ecoprof *profile, ecoprof_frame frame) {
    return intern_entry(profile, ZP_FRAMES, &frame);
}

ecoprof_id ecoprof_add_stack(ecoprof *profile, ecoprof_id parent, ecoprof_id frame) {
    return intern_entry(profile, ZP_STACKS, &(ecoprof_stack){parent, frame});
}

ecoprof_id ecoprof_add_thread(ecoprof *profile, ecoprof_thread thread) {
    ZP_PUSH(&profile->threads, thread);
    return profile->threads.count - 1;
}

void ecoprof_add_source_line(ecoprof *profile, ecoprof_source_line line) {
    intern_entry(profile, ZP_SOURCE_LINES, &line);
}

const char *ecoprof_find_source(const ecoprof *profile, ecoprof_string file, uint32_t line) {
    ecoprof_id id = find_entry(profile, ZP_SOURCE_LINES, &(ecoprof_source_line){file, line, 0});
    return id ? ecoprof_text(profile, profile->source_lines.items[id].text) : NULL;
}

void ecoprof_add_warning(ecoprof *profile, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = zp_format_list(format, arguments);
    va_end(arguments);
    intern_entry(profile, ZP_WARNINGS, &(ecoprof_warning){ecoprof_add_string(profile, text)});
    free(text);
}

void ecoprof_remove_warning(ecoprof *profile, ecoprof_id id) {
    ecoprof_warning *warnings = profile->warnings.items;
    memmove(&warnings[id], &warnings[id + 1], (--profile->warnings.count - id) * sizeof *warnings);
    zp_index *index = &((indexed_profile *)profile)->lists[ZP_WARNINGS];
    zp_index_free(index);
    *index = (zp_index){0};
}

const int64_t *ecoprof_find_fact(const ecoprof *profile, const char *name) {
    for (size_t i = 0; i < profile->facts.count; i++) {
        const ecoprof_fact *fact = &profile->facts.items[i];
        if (strcmp(ecoprof_text(profile, fact->name), name) == 0) return &fact->value;
    }
    return NULL;
}

void ecoprof_set_fact(ecoprof *profile, const char *name, int64_t value) {
    int64_t *known = (int64_t *)ecoprof_find_fact(profile, name);
    if (known)
        *known = value;
    else
        ZP_PUSH(&profile->facts, (ecoprof_fact){ecoprof_add_string(profile, name), value});
}

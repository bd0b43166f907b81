/* A folder's files may have any names, so each is opened once for its id. */
#include "writer/symbols/debug_search.h"

#include <fts.h>

#include "writer/symbols/debug_file.h"

typedef enum { HAS_NOTHING, HAS_SYMBOLS, HAS_DEBUG_INFO } richness;

struct zp_listed_file {
    const char *path;
    richness holds;
};

static richness richness_of(Elf *elf) {
    if (zp_elf_section(elf, ".debug_info") || zp_elf_section(elf, ".debug_str"))
        return HAS_DEBUG_INFO;
    return zp_elf_section(elf, ".symtab") ? HAS_SYMBOLS : HAS_NOTHING;
}

static void list_file(zp_debug_search *self, const char *path) {
    Elf *elf = zp_elf_open(path);
    zp_byte_view id = elf ? zp_debug_file_id(elf) : (zp_byte_view){0};
    if (id.size_bytes) {
        uint32_t *known = zp_map_at(&self->by_id, zp_hash_bytes(id.data, id.size_bytes));
        richness holds = richness_of(elf);
        if (holds > (*known ? self->files.items[*known - 1].holds : HAS_NOTHING)) {
            ZP_PUSH(&self->files,
                    (struct zp_listed_file){zp_pool_text(&self->pool, path, strlen(path)), holds});
            *known = self->files.count;
        }
    }
    zp_elf_close(elf);
}

static void list_folders(zp_debug_search *self) {
    self->is_indexed = true;
    char *const *folders = self->places->folders;
    FTS *walk = folders && *folders
                    ? fts_open(folders, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL)
                    : NULL;
    if (!walk) return;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) list_file(self, entry->fts_path);
    fts_close(walk);
}

Elf *zp_debug_search_find(zp_debug_search *self, zp_byte_view id, const char **path) {
    const zp_symbol_places *places = self->places;
    if (!places || !id.size_bytes) return NULL;
    if (!self->is_indexed) list_folders(self);
    uint32_t number = zp_map_get(&self->by_id, zp_hash_bytes(id.data, id.size_bytes));
    struct zp_listed_file listed =
        number ? self->files.items[number - 1] : (struct zp_listed_file){0};
    char *fetched = listed.holds < HAS_DEBUG_INFO && places->fetch
                        ? places->fetch(places->context, zp_build_id_text(&self->pool, id), NULL)
                        : NULL;
    Elf *elf = fetched ? zp_debug_file_open(*path = zp_pool_adopt(&self->pool, fetched), id) : NULL;
    return elf || !listed.path ? elf : zp_debug_file_open(*path = listed.path, id);
}

void zp_debug_search_free(zp_debug_search *self) {
    zp_pool_free(&self->pool);
    free(self->files.items);
    zp_map_free(&self->by_id);
}

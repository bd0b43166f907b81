/* A debug file is named after the binary's build id, or by its .gnu_debuglink section. */
#include "writer/symbols/debug_file.h"

#include <stdio.h>
#include <zlib.h>

#include "writer/base/compression.h"
#include "writer/base/files.h"
#include "writer/dwarf/cursor.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

char *zp_build_id_text(zp_pool *pool, zp_byte_view build_id) {
    char *text = zp_pool_zeroed(pool, build_id.size_bytes * 2 + 1);
    for (size_t i = 0; i < build_id.size_bytes; i++)
        (void)snprintf(text + i * 2, 3, "%02x", build_id.data[i]);
    return text;
}

/* A reference to a shared file, or in that file itself, its id with an empty name. */
typedef struct {
    const char *name;
    zp_byte_view id;
} shared_link;

static shared_link read_shared_link(Elf *elf) {
    enum { VERSION_AND_ROLE_BYTES = 3 };
    zp_dwarf_cursor in = {zp_elf_contents(elf, zp_elf_section(elf, ".gnu_debugaltlink")), 0};
    bool is_standard = !in.bytes.size_bytes;
    if (is_standard)
        in = (zp_dwarf_cursor){zp_elf_contents(elf, zp_elf_section(elf, ".debug_sup")),
                               VERSION_AND_ROLE_BYTES};
    uint64_t name_at = in.at;
    while (zp_dwarf_cursor_fixed(&in, 1)) continue;
    if (is_standard) zp_dwarf_cursor_unsigned(&in); /* the length of the id, which is the rest */
    if (!zp_dwarf_cursor_left(&in)) return (shared_link){0};
    return (shared_link){(const char *)in.bytes.data + name_at,
                         {in.bytes.data + in.at, zp_dwarf_cursor_left(&in)}};
}

zp_byte_view zp_debug_file_id(Elf *elf) {
    zp_byte_view id = zp_elf_build_id(elf);
    shared_link own = id.size_bytes ? (shared_link){0} : read_shared_link(elf);
    return own.name && !*own.name ? own.id : id;
}

Elf *zp_debug_file_open(const char *path, zp_byte_view id) {
    Elf *elf = zp_elf_open(path);
    if (elf && zp_byte_view_equal(zp_debug_file_id(elf), id)) return elf;
    zp_elf_close(elf);
    return NULL;
}

Elf *zp_debug_file_by_build_id(zp_debug_lookup *from, zp_byte_view build_id) {
    if (build_id.size_bytes < 2) return NULL;
    const char *id = zp_build_id_text(from->pool, build_id), *path = NULL;
    const char *folders[] = {zp_pool_format(from->pool, "%s" SYSTEM_FOLDER, from->root ?: ""),
                             SYSTEM_FOLDER, zp_file_folder(from->pool, from->path)};
    Elf *elf = NULL;
    for (size_t i = !from->root; i < ZP_COUNT_OF(folders) && !elf; i++) {
        path = zp_pool_format(from->pool, "%s/.build-id/%.2s/%s.debug", folders[i], id, id + 2);
        elf = zp_debug_file_open(path, build_id);
    }
    if (!elf) elf = zp_debug_search_find(from->search, build_id, &path);
    if (elf) from->path = path;
    return elf;
}

Elf *zp_debug_file_shared(zp_debug_lookup *from, Elf *elf) {
    shared_link link = read_shared_link(elf);
    if (!link.name) return NULL;
    /* A relative name starts from the debug file itself, not from a link in .build-id. */
    char real[PATH_MAX];
    const char *folder = zp_file_folder(from->pool, realpath(from->path, real) ? real : from->path);
    Elf *shared = zp_debug_file_open(zp_file_resolve(from->pool, folder, link.name), link.id);
    if (!shared)
        shared = zp_debug_file_open(zp_file_resolve(from->pool, folder, zp_base_name(link.name)),
                                    link.id);
    return shared ? shared : zp_debug_file_by_build_id(from, link.id);
}

Elf *zp_debug_file_embedded(Elf *binary) {
    return zp_elf_from_memory(
        zp_unpack_xz(zp_elf_contents(binary, zp_elf_section(binary, ".gnu_debugdata"))));
}

/* Build ids, where both have one, spare reading the whole file for its checksum. */
static bool is_same_build(Elf *candidate, Elf *binary, uint32_t checksum) {
    zp_byte_view found = zp_elf_build_id(candidate), wanted = zp_elf_build_id(binary);
    if (found.size_bytes && wanted.size_bytes) return zp_byte_view_equal(found, wanted);
    size_t size_bytes = 0;
    const char *contents = elf_rawfile(candidate, &size_bytes);
    return contents && crc32_z(0, (const Bytef *)contents, size_bytes) == checksum;
}

Elf *zp_debug_file_by_link(zp_debug_lookup *from, Elf *binary) {
    zp_pool *pool = from->pool;
    const char *binary_path = from->path;
    zp_byte_view link = zp_elf_contents(binary, zp_elf_section(binary, ".gnu_debuglink"));
    uint32_t checksum;
    if (link.size_bytes <= sizeof checksum || !memchr(link.data, 0, link.size_bytes)) return NULL;
    memcpy(&checksum, link.data + link.size_bytes - sizeof checksum, sizeof checksum);

    const char *name = (const char *)link.data, *folder = zp_file_folder(pool, binary_path);
    const char *paths[] = {zp_pool_format(pool, "%s/%s", folder, name),
                           zp_pool_format(pool, "%s/.debug/%s", folder, name),
                           zp_pool_format(pool, SYSTEM_FOLDER "%s/%s", folder, name)};
    for (size_t i = 0; i < ZP_COUNT_OF(paths); i++) {
        Elf *elf = strcmp(paths[i], binary_path) == 0 ? NULL : zp_elf_open(paths[i]);
        if (elf && is_same_build(elf, binary, checksum)) {
            from->path = paths[i];
            return elf;
        }
        zp_elf_close(elf);
    }
    return NULL;
}

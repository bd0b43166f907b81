/* A debug file is named after the binary's build id, or by its .gnu_debuglink section. */
#include "writer/symbols/debug_file.h"

#include <stdio.h>
#include <zlib.h>

#include "writer/base/files.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

char *zp_build_id_text(zp_pool *pool, zp_byte_view build_id) {
    char *text = zp_pool_zeroed(pool, build_id.size_bytes * 2 + 1);
    for (size_t i = 0; i < build_id.size_bytes; i++)
        (void)snprintf(text + i * 2, 3, "%02x", build_id.data[i]);
    return text;
}

Elf *zp_debug_file_by_build_id(zp_pool *pool, zp_byte_view build_id, const char *binary_path) {
    if (build_id.size_bytes < 2) return NULL;
    const char *id = zp_build_id_text(pool, build_id);
    const char *folders[] = {SYSTEM_FOLDER, zp_file_folder(pool, binary_path)};
    for (size_t i = 0; i < ZP_COUNT_OF(folders); i++) {
        Elf *elf =
            zp_elf_open(zp_pool_format(pool, "%s/.build-id/%.2s/%s.debug", folders[i], id, id + 2));
        if (elf && zp_byte_view_equal(zp_elf_build_id(elf), build_id)) return elf;
        elf_end(elf);
    }
    return NULL;
}

/* Build ids, where both have one, spare reading the whole file for its checksum. */
static bool is_same_build(Elf *candidate, Elf *binary, uint32_t checksum) {
    zp_byte_view found = zp_elf_build_id(candidate), wanted = zp_elf_build_id(binary);
    if (found.size_bytes && wanted.size_bytes) return zp_byte_view_equal(found, wanted);
    size_t size_bytes = 0;
    const char *contents = elf_rawfile(candidate, &size_bytes);
    return contents && crc32_z(0, (const Bytef *)contents, size_bytes) == checksum;
}

Elf *zp_debug_file_by_link(zp_pool *pool, Elf *binary, const char *binary_path) {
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
        if (elf && is_same_build(elf, binary, checksum)) return elf;
        elf_end(elf);
    }
    return NULL;
}

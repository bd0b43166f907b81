/* Opens binaries, makes sure that each is the one that ran, and keeps them. */
#include <sys/stat.h>
#include <unistd.h>

#include "writer/base/files.h"
#include "writer/symbols/binary.h"
#include "writer/symbols/debug_file.h"

struct zp_symbolizer {
    ZP_ARRAY(zp_binary *) binaries;
    zp_debug_search search;
};

/* A build id settles it, and lets a copy stand in. Otherwise the size and the time must. */
static bool is_what_ran(const zp_binary_identity *identity, Elf *elf, const struct stat *status) {
    if (identity->build_id.size_bytes) {
        zp_byte_view found = zp_elf_build_id(elf);
        if (found.size_bytes > identity->build_id.size_bytes) /* the agent may have cut it */
            found.size_bytes = identity->build_id.size_bytes;
        return zp_byte_view_equal(found, identity->build_id);
    }
    return !identity->file_bytes || (identity->file_bytes == (uint64_t)status->st_size &&
                                     identity->file_modified_ns == zp_file_modified_ns(status));
}

static void try_path(zp_binary *binary, const char *path) {
    int fd = binary->elf || !path ? -1 : zp_file_open(path);
    if (fd < 0) return;
    Elf *elf = zp_elf_from_fd(fd);
    struct stat status;
    if (elf && fstat(fd, &status) == 0 && is_what_ran(&binary->identity, elf, &status)) {
        binary->elf = elf;
        binary->status.modified_ns = zp_file_modified_ns(&status);
    } else {
        zp_elf_close(elf);
        if (path == binary->identity.path) binary->status.state = ZP_BINARY_CHANGED;
    }
    close(fd);
}

static void open_image(zp_binary *binary, zp_byte_view image) {
    image.data = memcpy(zp_allocate(image.size_bytes, 1), image.data, image.size_bytes);
    binary->elf = zp_elf_from_memory(image);
    binary->identity.image = binary->elf ? image : (zp_byte_view){0};
    binary->status.modified_ns = binary->identity.file_modified_ns;
}

static void open_files(zp_binary *binary, const zp_binary_identity *given,
                       zp_debug_lookup *lookup) {
    if (given->image.size_bytes) open_image(binary, given->image);
    const char *path = binary->identity.path;
    try_path(binary, path);
    for (size_t i = 0; i < ZP_COUNT_OF(given->spare_paths); i++)
        try_path(binary, given->spare_paths[i]);
    if (binary->elf && zp_elf_section(binary->elf, ".debug_info")) return;

    zp_byte_view build_id = binary->elf ? zp_elf_build_id(binary->elf) : given->build_id;
    binary->debug_elf = zp_debug_file_by_build_id(lookup, build_id);
    if (!binary->debug_elf && binary->elf)
        binary->debug_elf = zp_debug_file_by_link(lookup, binary->elf);
}

/* They are only those that .dynsym lacks. */
static bool load_embedded_symbols(zp_binary *binary) {
    binary->embedded_elf = zp_debug_file_embedded(binary->elf);
    if (!binary->embedded_elf) return false;
    binary->symbols.rest = zp_pool_zeroed(&binary->pool, sizeof binary->symbols);
    return zp_symbol_table_load(binary->symbols.rest, binary->embedded_elf, ".symtab");
}

static void load_tables(zp_binary *binary, zp_debug_lookup *lookup) {
    Elf *richest = binary->debug_elf ? binary->debug_elf : binary->elf;
    if (!richest) return;
    if (binary->elf) binary->code = zp_code_sections_of(binary->elf);
    bool has_symbols =
        zp_symbol_table_load(&binary->symbols, richest, ".symtab") ||
        (binary->elf && zp_symbol_table_load(&binary->symbols, binary->elf, ".symtab"));
    if (!has_symbols && binary->elf) {
        zp_symbol_table_load(&binary->symbols, binary->elf, ".dynsym");
        has_symbols = load_embedded_symbols(binary);
    }
    binary->status.state = has_symbols ? ZP_BINARY_SYMBOLS : ZP_BINARY_STRIPPED;

    /* Inflating libc's DWARF takes longer than all the rest, for lines that nobody can change. */
    if (binary->is_system) return;
    binary->shared_elf = zp_debug_file_shared(lookup, richest);
    binary->debug_info =
        zp_debug_info_open(richest, binary->shared_elf, binary->identity.path, &binary->pool);
    if (binary->debug_info) binary->status.state = ZP_BINARY_DEBUG_INFO;
}

static zp_binary *open_binary(zp_symbolizer *symbolizer, const zp_binary_identity *given) {
    zp_binary *binary = zp_allocate(1, sizeof *binary);
    zp_binary_identity *kept = &binary->identity;
    *kept = *given;
    kept->path = zp_pool_text(&binary->pool, given->path, strlen(given->path));
    if (given->build_id.size_bytes)
        kept->build_id.data = memcpy(zp_pool_zeroed(&binary->pool, given->build_id.size_bytes),
                                     given->build_id.data, given->build_id.size_bytes);
    memset((void *)kept->spare_paths, 0, sizeof kept->spare_paths);
    kept->root = NULL;
    binary->is_system = !given->is_probed && !given->is_executable &&
                        zp_path_is_system_library(zp_file_resolve(&binary->pool, NULL, kept->path));
    if (given->is_vdso) return binary;
    zp_debug_lookup lookup = {&binary->pool, &symbolizer->search, kept->path, given->root};
    open_files(binary, given, &lookup);
    load_tables(binary, &lookup);
    return binary;
}

static bool is_same_binary(const zp_binary_identity *a, const zp_binary_identity *b) {
    return a->file_bytes == b->file_bytes && a->file_modified_ns == b->file_modified_ns &&
           a->is_executable == b->is_executable && a->is_probed == b->is_probed &&
           a->is_vdso == b->is_vdso && a->serves_installed_program == b->serves_installed_program &&
           zp_byte_view_equal(a->build_id, b->build_id) && strcmp(a->path, b->path) == 0 &&
           zp_byte_view_equal(a->image, b->image);
}

zp_binary *zp_symbolizer_open(zp_symbolizer *symbolizer, const zp_binary_identity *identity) {
    for (size_t i = 0; i < symbolizer->binaries.count; i++)
        if (is_same_binary(&symbolizer->binaries.items[i]->identity, identity))
            return symbolizer->binaries.items[i];
    zp_binary *binary = open_binary(symbolizer, identity);
    ZP_PUSH(&symbolizer->binaries, binary);
    return binary;
}

zp_binary_status zp_binary_describe(const zp_binary *binary) {
    zp_binary_status status = binary->status;
    if (binary->debug_info) status.debug_faults = zp_debug_info_faults(binary->debug_info);
    return status;
}

bool zp_binary_awaits_lines(const zp_binary *binary) {
    return !binary->debug_info && !binary->is_system && !binary->identity.is_vdso &&
           binary->identity.build_id.size_bytes;
}

void zp_symbolizer_search_in(zp_symbolizer *symbolizer, const zp_symbol_places *places) {
    symbolizer->search.places = places;
}

static void close_binary(zp_binary *binary) {
    if (binary->types) binary->free_types(binary->types);
    zp_debug_info_close(binary->debug_info);
    zp_symbol_table_free(&binary->symbols);
    zp_elf_close(binary->embedded_elf);
    zp_elf_close(binary->shared_elf);
    zp_elf_close(binary->debug_elf);
    zp_elf_close(binary->elf);
    free(binary->functions.items);
    zp_map_free(&binary->by_declaration);
    zp_map_free(&binary->by_address);
    free(binary->source_frames.items);
    free(binary->frames.items);
    zp_pool_free(&binary->pool);
    free(binary);
}

zp_symbolizer *zp_symbolizer_new(void) {
    return zp_allocate(1, sizeof(zp_symbolizer));
}

void zp_symbolizer_free(zp_symbolizer *symbolizer) {
    if (!symbolizer) return;
    for (size_t i = 0; i < symbolizer->binaries.count; i++)
        close_binary(symbolizer->binaries.items[i]);
    free(symbolizer->binaries.items);
    zp_debug_search_free(&symbolizer->search);
    free(symbolizer);
}

bool zp_binary_defines(const zp_binary *binary, const char *name) {
    return zp_symbol_table_defines(&binary->symbols, name);
}

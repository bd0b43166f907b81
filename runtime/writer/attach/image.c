#include "writer/attach/image.h"

#include <libelf.h>
#include <stdio.h>
#include <unistd.h>

#include "abi/launch.h"
#include "abi/processor.h"
#include "containers/strings.h"

enum { SEGMENT_LIMIT = 32, DYNAMIC_LIMIT = 512, CHAIN_LIMIT = 4096, NAME_BYTES = 64 };

void zp_image_forget(zp_image *image) {
    for (size_t i = 0; i < image->binaries.count; i++) free(image->binaries.items[i].path);
    free(image->binaries.items);
    free(image->recording);
    *image = (zp_image){.memory_fd = image->memory_fd};
}

static zp_image_binary *last_with(const zp_image *image, uint64_t header) {
    zp_image_binary *last =
        image->binaries.count ? &image->binaries.items[image->binaries.count - 1] : NULL;
    return last && last->header == header ? last : NULL;
}

static void add_code(zp_image *image, const char *path, uint64_t header, zp_span code) {
    zp_image_binary *last = last_with(image, header);
    if (last)
        last->code.end = code.end;
    else
        ZP_PUSH(&image->binaries, (zp_image_binary){zp_format("%s", path), header, code, false});
}

static bool read_mappings(zp_image *image, pid_t tid) {
    char *name = zp_format("/proc/%d/maps", tid), *line = NULL;
    FILE *maps = fopen(name, "re");
    free(name);
    uint64_t header = 0, header_inode = 0;
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
        char *field = line;
        zp_span span = {.start = strtoull(field, &field, 16)};
        span.end = strtoull(field + 1, &field, 16);
        bool is_code = field[3] == 'x', is_data = field[2] == 'w';
        uint64_t offset = strtoull(field + 5, &field, 16);
        uint64_t inode = strtoull(field + 1 + strcspn(field + 1, " "), &field, 10);
        char *path = field + strspn(field, " ");
        path[strcspn(path, "\n")] = '\0';
        if (strcmp(path, "[stack]") == 0) image->first_stack = span;
        if (strcmp(path, "[vdso]") == 0) image->vdso = span;
        if (path[0] != '/') continue;
        if (zp_ends_with(path, ZP_RECORDING_SUFFIX) && !image->recording)
            image->recording = zp_format("%s", path);
        if (zp_ends_with(path, " (deleted)")) *strrchr(path, ' ') = '\0';
        /* lld maps a small file's first page several times. */
        if (!offset && (inode != header_inode || span.start - header > (1u << 16)))
            header = span.start, header_inode = inode;
        if (inode != header_inode) continue;
        if (is_code) add_code(image, path, header, span);
        if (is_data && last_with(image, header)) last_with(image, header)->is_loaded = true;
    }
    free(line);
    return maps && fclose(maps) == 0 && image->binaries.count > 0;
}

bool zp_image_survey(zp_image *image, pid_t tid) {
    zp_image fresh = {.memory_fd = image->memory_fd};
    bool is_read = read_mappings(&fresh, tid);
    zp_image_forget(image);
    *image = fresh;
    return is_read;
}

bool zp_image_read(const zp_image *image, uint64_t address, void *buffer, size_t size_bytes) {
    return pread(image->memory_fd, buffer, size_bytes, (off_t)address) == (ssize_t)size_bytes;
}

bool zp_image_write(const zp_image *image, uint64_t address, const void *bytes, size_t size_bytes) {
    return pwrite(image->memory_fd, bytes, size_bytes, (off_t)address) == (ssize_t)size_bytes;
}

/* The loader takes addresses from the top down. */
const zp_image_binary *zp_image_binary_named(const zp_image *image, const char *prefix) {
    for (size_t i = image->binaries.count; i--;)
        if (image->binaries.items[i].is_loaded &&
            zp_starts_with(zp_base_name(image->binaries.items[i].path), prefix))
            return &image->binaries.items[i];
    return NULL;
}

typedef struct {
    uint64_t bias, symbols, strings, gnu_hash, hash, relocations, relocation_bytes;
} dynamic_tables;

static dynamic_tables read_tables(const zp_image *image, uint64_t start) {
    dynamic_tables tables = {0};
    Elf64_Ehdr header;
    Elf64_Phdr segments[SEGMENT_LIMIT];
    if (!zp_image_read(image, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > SEGMENT_LIMIT ||
        !zp_image_read(image, start + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return tables;
    Elf64_Phdr dynamic = {0};
    for (size_t i = header.e_phnum; i--;) {
        if (segments[i].p_type == PT_LOAD) tables.bias = start - segments[i].p_vaddr;
        if (segments[i].p_type == PT_DYNAMIC) dynamic = segments[i];
    }
    Elf64_Dyn entries[DYNAMIC_LIMIT] = {0};
    size_t size_bytes = dynamic.p_memsz < sizeof entries ? dynamic.p_memsz : sizeof entries;
    zp_image_read(image, tables.bias + dynamic.p_vaddr, entries, size_bytes);
    for (const Elf64_Dyn *entry = entries; entry < entries + DYNAMIC_LIMIT && entry->d_tag;
         entry++) {
        /* The loader adds the bias in place, unless the section is read-only. */
        uint64_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < tables.bias ? tables.bias : 0);
        if (entry->d_tag == DT_SYMTAB) tables.symbols = address;
        if (entry->d_tag == DT_STRTAB) tables.strings = address;
        if (entry->d_tag == DT_GNU_HASH) tables.gnu_hash = address;
        if (entry->d_tag == DT_HASH) tables.hash = address;
        if (entry->d_tag == DT_RELA) tables.relocations = address;
        if (entry->d_tag == DT_RELASZ) tables.relocation_bytes = entry->d_un.d_val;
    }
    return tables;
}

static uint32_t word_at(const zp_image *image, uint64_t table, uint64_t index) {
    uint32_t word = 0;
    return zp_image_read(image, table + index * sizeof word, &word, sizeof word) ? word : 0;
}

static zp_span definition_at(const zp_image *image, const dynamic_tables *tables, uint32_t index,
                             const char *name) {
    Elf64_Sym symbol;
    char found[NAME_BYTES];
    if (!zp_image_read(image, tables->symbols + index * sizeof symbol, &symbol, sizeof symbol) ||
        symbol.st_shndx == SHN_UNDEF ||
        !zp_image_read(image, tables->strings + symbol.st_name, found, strlen(name) + 1) ||
        memcmp(found, name, strlen(name) + 1) != 0)
        return (zp_span){0};
    uint64_t start = tables->bias + symbol.st_value;
    return (zp_span){start, start + symbol.st_size};
}

static zp_span find_by_gnu_hash(const zp_image *image, const dynamic_tables *tables,
                                const char *name) {
    uint32_t head[3] = {0}, hash = 5381;
    if (!zp_image_read(image, tables->gnu_hash, head, sizeof head) || !head[0]) return (zp_span){0};
    for (const char *next = name; *next; next++) hash = hash * 33 + (unsigned char)*next;
    uint64_t buckets = 4 + (uint64_t)head[2] * 2, chain = buckets + head[0] - head[1];
    uint32_t index = word_at(image, tables->gnu_hash, buckets + hash % head[0]);
    for (unsigned step = 0; index && step < CHAIN_LIMIT; step++, index++) {
        zp_span found = definition_at(image, tables, index, name);
        if (found.start || word_at(image, tables->gnu_hash, chain + index) & 1) return found;
    }
    return (zp_span){0};
}

static zp_span find_by_old_hash(const zp_image *image, const dynamic_tables *tables,
                                const char *name) {
    uint32_t bucket_count = word_at(image, tables->hash, 0);
    zp_span found = {0};
    uint32_t index =
        bucket_count ? word_at(image, tables->hash, 2 + elf_hash(name) % bucket_count) : 0;
    for (unsigned step = 0; index && !found.start && step < CHAIN_LIMIT; step++) {
        found = definition_at(image, tables, index, name);
        index = word_at(image, tables->hash, 2 + (uint64_t)bucket_count + index);
    }
    return found;
}

zp_span zp_image_symbol(const zp_image *image, const zp_image_binary *binary, const char *name) {
    dynamic_tables tables = binary ? read_tables(image, binary->header) : (dynamic_tables){0};
    if (tables.gnu_hash) return find_by_gnu_hash(image, &tables, name);
    return tables.hash ? find_by_old_hash(image, &tables, name) : (zp_span){0};
}

/* Any one of the binary's own variables shows where the loader has put them all. */
int64_t zp_image_thread_variable(const zp_image *image, const zp_image_binary *binary,
                                 const char *name) {
    dynamic_tables tables = read_tables(image, binary->header);
    uint64_t symbol = zp_image_symbol(image, binary, name).start;
    Elf64_Rela relocation;
    for (uint64_t at = 0;
         symbol && at < tables.relocation_bytes &&
         zp_image_read(image, tables.relocations + at, &relocation, sizeof relocation);
         at += sizeof relocation) {
        int64_t distance;
        if (relocation.r_info == ELF64_R_INFO(0, zp_own_processor()->thread_relocation) &&
            zp_image_read(image, tables.bias + relocation.r_offset, &distance, sizeof distance))
            return distance ? distance - relocation.r_addend + (int64_t)(symbol - tables.bias) : 0;
    }
    return 0;
}

uint64_t zp_image_find_code(const zp_image *image, zp_span span, const void *bytes,
                            size_t size_bytes) {
    size_t code_bytes = span.end - span.start;
    char *code = zp_allocate(code_bytes, 1);
    const char *found = zp_image_read(image, span.start, code, code_bytes)
                            ? memmem(code, code_bytes, bytes, size_bytes)
                            : NULL;
    uint64_t address = found ? span.start + (uint64_t)(found - code) : 0;
    free(code);
    return address;
}

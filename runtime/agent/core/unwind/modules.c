#include "core/unwind/modules.h"

#include "abi/notes.h"
#include "base/maps.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "core/unwind/images.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#define MODULE_LIMIT 8192

static struct {
    _Atomic uint32_t count;
    _Atomic(const void *) link_maps[MODULE_LIMIT]; /* set while the module of that id is loaded */
    zp_module by_id[MODULE_LIMIT];
} * modules;

/* What tells one binary from another. */
typedef struct {
    uint32_t flags, build_id_bytes;
    const uint8_t *build_id;
    uintptr_t inside;
    zp_text path;
} identity;

bool zp_modules_start(void) {
    modules = zp_memory_map(sizeof *modules, ZP_WIPED_ON_FORK);
    return modules != NULL;
}

static bool is_executable(const struct link_map *map) {
    return map->l_prev == NULL;
}

static zp_segment_table segments_of(const struct dl_find_object *object) {
    zp_segment_table table = {.bias = object->dlfo_link_map->l_addr};
    const Elf64_Ehdr *header = object->dlfo_map_start;
    if (is_executable(object->dlfo_link_map) && !object->dlfo_link_map->l_name[0]) {
        table.first = (const Elf64_Phdr *)zp_settings.program_headers;
        table.count = zp_settings.program_header_count;
    } else if (zp_is_readable((uintptr_t)header) && memcmp(header, ELFMAG, SELFMAG) == 0 &&
               header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) <= ZP_PAGE_BYTES) {
        table.first = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
        table.count = header->e_phnum;
    }
    return table;
}

static void find_build_id(const uint8_t *notes, const Elf64_Phdr *segment, identity *found) {
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_memsz;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        size_t value_at = zp_round_up(at + sizeof *note + note->n_namesz, alignment);
        at = zp_round_up(value_at + note->n_descsz, alignment);
        if (at <= segment->p_memsz && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
            memcmp(note + 1, "GNU", 4) == 0 &&
            note->n_descsz <= sizeof(((zp_module_record *)NULL)->build_id)) {
            found->build_id = notes + value_at;
            found->build_id_bytes = note->n_descsz;
        }
    }
}

static zp_unwind_data read_segments(const struct dl_find_object *object, identity *found) {
    zp_unwind_data unwind = {.header = object->dlfo_eh_frame};
    zp_segment_table table = segments_of(object);
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Phdr *segment = &table.first[i];
        const uint8_t *start = (const uint8_t *)(table.bias + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && zp_is_readable((uintptr_t)start)) {
            find_build_id(start, segment, found);
            /* In a forked child no binary attaches again to say so. */
            if (zp_note_next(segment, table.bias, &(size_t){0})) found->flags |= ZP_MODULE_PROBED;
        }
        if (segment->p_type == PT_LOAD && unwind.header >= start &&
            unwind.header < start + segment->p_memsz) {
            unwind.start = start;
            unwind.end = start + segment->p_memsz;
        }
    }
    return unwind;
}

static bool take_mapped_path(const zp_region *region, void *context) {
    static const char deleted[] = " (deleted)";
    identity *found = context;
    if (found->inside >= region->end) return true;
    size_t length = strlen(region->path), mark = sizeof deleted - 1;
    if (length > mark && strcmp(region->path + length - mark, deleted) == 0) length -= mark;
    if (region->path[0] == '/') zp_text_add_part(&found->path, region->path, length);
    return false;
}

static bool is_under(const char *path, const char *folder) {
    for (; *folder && *path == *folder; folder++) path++;
    return !*folder && *path == '/';
}

/* The loader's name may be relative to a folder that the program has since left, or be that of a
 * descriptor, which means nothing to another process. */
static void find_path(const char *loader_name, identity *found) {
    bool is_final = (loader_name[0] == '/' && !is_under(loader_name, "/proc") &&
                     !is_under(loader_name, "/dev/fd")) ||
                    found->flags & ZP_MODULE_VDSO;
    if (!is_final) zp_maps_visit(take_mapped_path, found);
    if (found->path.length) return;
    const char *name = loader_name[0] ? loader_name : zp_settings.executable;
    if (!is_final && name[0] != '/') {
        zp_text_add(&found->path, zp_settings.directory);
        zp_text_add(&found->path, "/");
    }
    zp_text_add(&found->path, name);
}

static zp_module *find_earlier_load(const identity *wanted, const struct stat *file) {
    if (!file->st_size && !wanted->build_id_bytes) return NULL;
    for (uint32_t id = 1; id <= modules->count && id < MODULE_LIMIT; id++) {
        const zp_module_record *record = modules->by_id[id].record;
        if (record && !modules->link_maps[id] && strcmp(record->path, wanted->path.chars) == 0 &&
            record->file_bytes == (uint64_t)file->st_size &&
            record->build_id_bytes == wanted->build_id_bytes &&
            memcmp(record->build_id, wanted->build_id, wanted->build_id_bytes) == 0)
            return &modules->by_id[id];
    }
    return NULL;
}

static uint64_t modified_ns(const struct stat *file) {
    return (uint64_t)file->st_mtim.tv_sec * ZP_NS_PER_S + (uint64_t)file->st_mtim.tv_nsec;
}

static zp_module *add_module(const identity *found, const struct stat *file) {
    if (modules->count + 1 >= MODULE_LIMIT) return NULL;
    zp_module_record *record = zp_record_new(sizeof *record + found->path.length + 1);
    if (!record) return NULL;
    record->id = ++modules->count;
    if (record->id >= MODULE_LIMIT) return NULL;
    record->flags = found->flags;
    record->build_id_bytes = found->build_id_bytes;
    memcpy(record->build_id, found->build_id, found->build_id_bytes);
    record->file_bytes = (uint64_t)file->st_size;
    record->file_modified_ns = modified_ns(file);
    memcpy(record->path, found->path.chars, found->path.length);
    zp_record_publish(ZP_LIST_MODULES, &record->record);
    atomic_thread_fence(memory_order_release); /* for find_earlier_load in another thread */
    modules->by_id[record->id].record = record;
    return &modules->by_id[record->id];
}

static uint64_t name_digest_of(const struct link_map *map) {
    return zp_text_digest(map->l_name, strlen(map->l_name));
}

static bool has_vanished(const zp_module_record *record) {
    struct stat file = {0};
    return zp_syscall(SYS_newfstatat, AT_FDCWD, record->path, &file, 0) != 0 ||
           record->file_bytes != (uint64_t)file.st_size ||
           record->file_modified_ns != modified_ns(&file);
}

/* The writer has other ways to the executable. */
static bool is_library(const zp_module *module) {
    return !(module->record->flags & (ZP_MODULE_EXECUTABLE | ZP_MODULE_VDSO));
}

static const zp_module *describe(const struct dl_find_object *object, char path[PATH_MAX]) {
    const struct link_map *map = object->dlfo_link_map;
    uintptr_t start = (uintptr_t)object->dlfo_map_start;
    identity found = {
        .build_id = (const uint8_t *)"", .inside = start, .path = zp_text_in(path, PATH_MAX)};
    if (is_executable(map)) found.flags = ZP_MODULE_EXECUTABLE;
    if (start == zp_settings.vdso) found.flags = ZP_MODULE_VDSO;
    zp_unwind_data unwind = read_segments(object, &found);
    find_path(map->l_name, &found);
    struct stat file = {0};
    if (!(found.flags & ZP_MODULE_VDSO)) zp_syscall(SYS_newfstatat, AT_FDCWD, path, &file, 0);

    zp_module *module = find_earlier_load(&found, &file);
    if (!module) module = add_module(&found, &file);
    if (!module) return NULL;
    module->record->load_bias = map->l_addr;
    module->unwind = unwind;
    module->segments = segments_of(object);
    module->start = start;
    module->end = (uintptr_t)object->dlfo_map_end;
    module->name_digest = name_digest_of(map);
    module->is_loader = start == zp_settings.loader;
    modules->link_maps[module->record->id] = map;
    if (!file.st_size && is_library(module)) zp_image_keep(module, map->l_ld);
    return module;
}

const zp_module *zp_module_at(uintptr_t address) {
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0 || !object.dlfo_link_map) return NULL;
    for (uint32_t id = 1; id <= modules->count && id < MODULE_LIMIT; id++)
        if (modules->link_maps[id] == object.dlfo_link_map) return &modules->by_id[id];
    char *path = zp_scratch_take(PATH_MAX);
    if (!path) return NULL;
    const zp_module *module = describe(&object, path);
    zp_scratch_return(path, PATH_MAX);
    return module;
}

zp_code zp_module_code(const zp_module *module, uintptr_t address) {
    for (size_t i = 0; i < module->segments.count; i++) {
        const Elf64_Phdr *segment = &module->segments.first[i];
        uintptr_t start = module->segments.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && segment->p_flags & PF_R &&
            address - start < segment->p_memsz)
            return (zp_code){start, start + segment->p_memsz};
    }
    return (zp_code){0};
}

zp_path zp_module_frame(uint32_t module, uintptr_t address) {
    const zp_module_record *record = modules->by_id[module].record;
    if (!record) return (zp_path){.module = ZP_MODULE_NONE, .address = address};
    return (zp_path){.module = module, .address = address - record->load_bias};
}

/* Another thread may already have loaded a binary at the same address, with the same link map. */
static bool is_loaded(const zp_module *module, const void *link_map) {
    struct dl_find_object object;
    return _dl_find_object((void *)module->start, &object) == 0 &&
           object.dlfo_link_map == link_map &&
           name_digest_of(object.dlfo_link_map) == module->name_digest;
}

/* A library that was unpacked to be loaded is often removed just after it is closed. */
static bool is_temporary(const char *path) {
    return is_under(path, "/tmp") || is_under(path, "/var/tmp") || is_under(path, "/dev/shm") ||
           (zp_settings.temporary_folder[0] && is_under(path, zp_settings.temporary_folder));
}

void zp_modules_keep_vanished(const void *closing) {
    for (uint32_t id = 1; modules && id <= modules->count && id < MODULE_LIMIT; id++) {
        const struct link_map *map = modules->link_maps[id];
        zp_module *module = &modules->by_id[id];
        if (!map || (closing && map != closing) || !is_library(module) || !is_loaded(module, map))
            continue;
        if ((closing && is_temporary(module->record->path)) || has_vanished(module->record))
            zp_image_keep(module, map->l_ld);
    }
}

const zp_module *zp_modules_take_unloaded(void) {
    for (uint32_t id = 1; id <= modules->count && id < MODULE_LIMIT; id++) {
        const void *link_map = modules->link_maps[id];
        if (link_map && !is_loaded(&modules->by_id[id], link_map) &&
            atomic_compare_exchange_strong(&modules->link_maps[id], &link_map, NULL))
            return &modules->by_id[id];
    }
    return NULL;
}

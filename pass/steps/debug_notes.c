/* Adds what the writer needs and some builds' debug information lacks: whole names under
 * -gline-tables-only, and before DWARF 5 a checksum of each source file. */
#include "abi/source_digests.h"
#include "source/source.h"
#include "steps.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

/* Line tables call an inlined A::add just "add". With its symbol for a name, it cannot be taken for
 * B::add. Debuggers and symbolizers demangle such a name too. */
void zp_debug_names_complete(zp_unit *unit) {
    ZP_EACH_FUNCTION(function, unit) {
        if (zp_ir_name_starts(function, "_Z")) zp_llvm_name_line_table_entry(function);
    }
}

/* -ffile-prefix-map changes the names in debug information, but not the module's own. So the two
 * names of the main file tell how to get back from any mapped name to the file. */
typedef struct {
    char mapped[PATH_MAX];
    const char *real;
    size_t mapped_length, real_length; /* of the starts in which they differ */
} prefix_map;

static bool find_prefix_map(const zp_unit *unit, prefix_map *map) {
    LLVMMetadataRef main_file = zp_llvm_main_debug_file(unit->module);
    if (!main_file) return false;
    zp_source_file_name(main_file, map->mapped);
    map->real = zp_unit_source_file(unit);
    size_t mapped = map->mapped_length = strlen(map->mapped);
    size_t real = map->real_length = strlen(map->real);
    for (; mapped && real && map->mapped[mapped - 1] == map->real[real - 1]; mapped--, real--) {
        bool starts_step = (mapped == 1 || map->mapped[mapped - 2] == '/') &&
                           (real == 1 || map->real[real - 2] == '/');
        if (!starts_step) continue;
        map->mapped_length = mapped - 1;
        map->real_length = real - 1;
    }
    return map->mapped[map->mapped_length] != '\0';
}

static void add_digest(FILE *assembly, const prefix_map *map, const char *name) {
    char path[2 * PATH_MAX];
    if (strncmp(name, map->mapped, map->mapped_length) == 0)
        snprintf(path, sizeof path, "%.*s%s", (int)map->real_length, map->real,
                 name + map->mapped_length);
    else if (name[0] == '/')
        snprintf(path, sizeof path, "%s", name);
    else
        return;
    unsigned char digest[ZP_SOURCE_DIGEST_BYTES];
    if (!zp_llvm_file_md5(path, digest)) return;
    zp_ir_write_bytes(assembly, digest, sizeof digest);
    zp_ir_write_bytes(assembly, name, strlen(name) + 1);
}

static void add_digests(zp_unit *unit, const prefix_map *map, FILE *assembly) {
    enum { MAX_FILES = 1024 };
    LLVMMetadataRef seen[MAX_FILES];
    size_t count = 0;
    ZP_EACH_FUNCTION(function, unit) {
        LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
        LLVMMetadataRef file = subprogram ? LLVMDIScopeGetFile(subprogram) : NULL;
        size_t index = 0;
        while (index < count && seen[index] != file) index++;
        if (!file || index < count || count == MAX_FILES) continue;
        seen[count++] = file;
        zp_source_function source;
        zp_source_describe(unit, function, &source);
        if (!source.is_system) add_digest(assembly, map, source.file);
    }
}

void zp_source_digests_list(zp_unit *unit) {
    prefix_map map;
    zp_section section;
    if (!find_prefix_map(unit, &map) || !zp_section_open(&section, ZP_SOURCE_DIGESTS_SECTION))
        return;
    add_digests(unit, &map, section.assembly);
    zp_section_close(&section, unit);
}

/* The only file that knows which libdwarf it is built with.
 *
 * libdwarf gets its sections from libelf's mapping. So nothing is copied, only the sections listed
 * here are inflated, and libdwarf's limit on the ratio of compression does not apply. */
#include "writer/dwarf/library.h"

#include <stdio.h>
#include <string.h>

#include "writer/base/pool.h"

#ifdef DW_DLC_READ
const bool zp_dwarf_misreads_three_byte_forms = true;
typedef Dwarf_Obj_Access_Interface access_interface;
typedef Dwarf_Obj_Access_Methods access_methods;
typedef Dwarf_Obj_Access_Section access_section;
typedef Dwarf_Half section_index;
typedef Dwarf_Endianness byte_order;
#define LITTLE_ENDIAN_ORDER DW_OBJECT_LSB
#define SECTION(field) field
#define METHOD(field) field
#define FINISH(debug) dwarf_object_finish(debug, NULL)
#else
#define BEFORE(minor) (DW_LIBDWARF_VERSION_MAJOR == 0 && DW_LIBDWARF_VERSION_MINOR < (minor))
const bool zp_dwarf_misreads_three_byte_forms = BEFORE(6);
typedef Dwarf_Obj_Access_Interface_a access_interface;
typedef Dwarf_Obj_Access_Methods_a access_methods;
typedef Dwarf_Obj_Access_Section_a access_section;
#if BEFORE(8)
typedef Dwarf_Half section_index;
#else
typedef Dwarf_Unsigned section_index;
#endif
typedef Dwarf_Small byte_order;
#define LITTLE_ENDIAN_ORDER DW_END_little
#define SECTION(field) as_##field
#define METHOD(field) om_##field
#define FINISH(debug) dwarf_object_finish(debug)
#endif

/* The sections that libdwarf gets, and their columns in a package's index. */
static const struct {
    const char *kind;
    unsigned column;
} needed_sections[] = {
    {"info", DW_SECT_INFO},
    {"abbrev", DW_SECT_ABBREV},
    {"line", DW_SECT_LINE},
    {"str_offsets", DW_SECT_STR_OFFSETS},
    {"str", 0},
    {"line_str", 0},
    {"addr", 0},
};

typedef struct {
    char name[32];
    zp_byte_view contents;
} section;

typedef struct {
    zp_dwarf_file file; /* first, so that a pointer to it is one to the whole */
    access_interface interface;
    section sections[1 + ZP_COUNT_OF(needed_sections)]; /* as in ELF, the first is empty */
    size_t section_count;
} object;

static int describe_section(void *self, section_index index, access_section *out, int *error) {
    const section *wanted = &((object *)self)->sections[index];
    *out = (access_section){.SECTION(name) = wanted->name,
                            .SECTION(type) = SHT_PROGBITS,
                            .SECTION(size) = wanted->contents.size_bytes};
    *error = DW_DLE_NE;
    return DW_DLV_OK;
}

static int load_section(void *self, section_index index, Dwarf_Small **data, int *error) {
    *data = (Dwarf_Small *)((object *)self)->sections[index].contents.data;
    *error = DW_DLE_NE;
    return *data ? DW_DLV_OK : DW_DLV_NO_ENTRY;
}

static Dwarf_Unsigned count_sections(void *self) {
    return ((object *)self)->section_count;
}

static byte_order little_endian(void *self) {
    (void)self;
    return LITTLE_ENDIAN_ORDER;
}

static Dwarf_Small eight_bytes(void *self) {
    (void)self;
    return 8;
}

#ifndef DW_DLC_READ
/* libdwarf checks sizes against this. Inflated sections may be larger than their file. */
static Dwarf_Unsigned size_of_sections(void *self) {
    const object *whole = self;
    Dwarf_Unsigned size_bytes = sizeof(Elf64_Ehdr);
    for (size_t i = 0; i < whole->section_count; i++)
        size_bytes += whole->sections[i].contents.size_bytes;
    return size_bytes;
}
#endif

static const access_methods methods = {
    .METHOD(get_section_info) = describe_section,
    .METHOD(load_section) = load_section,
    .METHOD(get_section_count) = count_sections,
    .METHOD(get_byte_order) = little_endian,
    .METHOD(get_length_size) = eight_bytes,
    .METHOD(get_pointer_size) = eight_bytes,
#ifndef DW_DLC_READ
    .om_get_filesize = size_of_sections,
#endif
};

static void note_error(Dwarf_Error error, Dwarf_Ptr self) {
    zp_dwarf_file *file = self;
    file->had_error = true;
    if (file->debug) dwarf_dealloc_error(file->debug, error);
}

static zp_byte_view find_section(Elf *elf, const zp_split_parts *split, const char *kind,
                                 unsigned column) {
    char name[32];
    (void)snprintf(name, sizeof name, ".debug_%s%s", kind, split ? ".dwo" : "");
    zp_byte_view whole = zp_elf_contents(elf, zp_elf_section(elf, name));
    if (!split || !split->is_packaged || !column) return whole;
    uint64_t offset = split->offsets[column], size_bytes = split->sizes_bytes[column];
    if (!size_bytes || offset + size_bytes > whole.size_bytes) return (zp_byte_view){0};
    return (zp_byte_view){whole.data + offset, size_bytes};
}

static void find_sections(object *self, Elf *elf, const zp_split_parts *split) {
    self->section_count = 1;
    for (size_t i = 0; i < ZP_COUNT_OF(needed_sections); i++) {
        const char *kind = needed_sections[i].kind;
        section *added = &self->sections[self->section_count];
        (void)snprintf(added->name, sizeof added->name, ".debug_%s%s", kind, split ? ".dwo" : "");
        added->contents = find_section(elf, split, kind, needed_sections[i].column);
        if (added->contents.size_bytes) self->section_count++;
    }
    self->file.abbreviations = find_section(elf, split, "abbrev", DW_SECT_ABBREV);
    self->file.addresses = find_section(elf, split, "addr", 0);
    self->file.entries = find_section(elf, split, "info", DW_SECT_INFO);
    self->file.lines = find_section(elf, split, "line", DW_SECT_LINE);
    self->file.ranges = find_section(elf, split, "ranges", 0);
    self->file.range_lists = find_section(elf, split, "rnglists", DW_SECT_RNGLISTS);
}

zp_dwarf_file *zp_dwarf_file_open(Elf *elf, const zp_split_parts *split) {
    object *self = zp_allocate(1, sizeof *self);
    self->interface = (access_interface){self, &methods};
    find_sections(self, elf, split);

    /* Its record of every object that it gives out would take most of the time. */
    dwarf_set_de_alloc_flag(0);
    Dwarf_Error error = NULL;
    if (self->file.abbreviations.size_bytes &&
        dwarf_object_init_b(&self->interface, note_error, self, DW_GROUPNUMBER_ANY,
                            &self->file.debug, &error) == DW_DLV_OK)
        return &self->file;
    if (error) dwarf_dealloc_error(NULL, error);
    free(self);
    return NULL;
}

void zp_dwarf_file_close(zp_dwarf_file *file) {
    if (!file) return;
    FINISH(file->debug);
    free(file);
}

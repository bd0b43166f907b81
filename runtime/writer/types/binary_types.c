#include "writer/types/binary_types.h"

#include <gelf.h>

#include "writer/base/files.h"
#include "writer/symbols/binary.h"
#include "writer/types/catalog.h"

struct zp_binary_types {
    bool has_sites, has_objects;
    ZP_ARRAY(zp_typed_site) sites;
    zp_map site_numbers; /* a key -> 1 + an index of sites */
    zp_address_ranges
        objects[2]; /* of symbols, the second thread-local; value: an index of symbols */
    ZP_ARRAY(struct data_symbol {
        const char *raw_name;
        uint64_t address;
        bool is_local;
        bool is_thread_local;
        zp_variable variable;
    })
    symbols;
    zp_catalog *catalog;
};

/* Ranges ignore address 0, where the first thread-local variable is. */
#define RANGE_BIAS 16

static void free_types(struct zp_binary_types *types) {
    zp_catalog_close(types->catalog);
    free(types->sites.items);
    zp_map_free(&types->site_numbers);
    for (size_t i = 0; i < ZP_COUNT_OF(types->objects); i++) free(types->objects[i].items);
    free(types->symbols.items);
    free(types);
}

static struct zp_binary_types *types_of(zp_binary *binary) {
    if (!binary->types) binary->types = zp_allocate(1, sizeof *binary->types);
    binary->free_types = free_types;
    return binary->types;
}

static zp_catalog *catalog_of(zp_binary *binary) {
    struct zp_binary_types *types = types_of(binary);
    if (!types->catalog && binary->debug_info) types->catalog = zp_catalog_open(binary->debug_info);
    return types->catalog;
}

static Elf *elf_with(const zp_binary *binary, const char *section) {
    if (binary->elf && zp_elf_section(binary->elf, section)) return binary->elf;
    return binary->debug_elf && zp_elf_section(binary->debug_elf, section) ? binary->debug_elf
                                                                           : NULL;
}

static void add_site(struct zp_binary_types *types, zp_typed_site added) {
    uint32_t *number = zp_map_at(&types->site_numbers, added.site.key);
    if (!*number) {
        ZP_PUSH(&types->sites, added);
        *number = types->sites.count;
        return;
    }
    zp_typed_site *known = &types->sites.items[*number - 1];
    /* Of the modules that share an inline function, one may define the variable and know more. */
    if ((known->site.flags ^ added.site.flags) & ZP_SITE_HAS_EXTERN_RECEIVER) {
        if (known->site.flags & ZP_SITE_HAS_EXTERN_RECEIVER) *known = added;
        return;
    }
    known->is_ambiguous |=
        strcmp(known->name, added.name) != 0 || known->site.offset_bytes != added.site.offset_bytes;
    if (!known->site.element_bytes) known->site = added.site;
}

static void load_sites(zp_binary *binary) {
    Elf *elf = elf_with(binary, ZP_TYPE_SITES_SECTION);
    if (!elf) return;
    zp_byte_view table = zp_elf_contents(elf, zp_elf_section(elf, ZP_TYPE_SITES_SECTION));
    for (size_t at = 0; table.size_bytes - at > sizeof(zp_type_site);) {
        zp_typed_site added = {.name = (const char *)table.data + at + sizeof added.site};
        memcpy(&added.site, table.data + at, sizeof added.site);
        at += sizeof added.site;
        at += strnlen(added.name, table.size_bytes - at) + 1;
        if (at > table.size_bytes) return;
        add_site(binary->types, added);
    }
}

const zp_layout *zp_binary_layout(zp_binary *binary, const char *name, uint32_t line) {
    zp_catalog *catalog = catalog_of(binary);
    return catalog ? zp_layout_named(catalog, name, line) : NULL;
}

static void load_objects(zp_binary *binary) {
    struct zp_binary_types *types = types_of(binary);
    if (types->has_objects) return;
    types->has_objects = true;
    const char *table = elf_with(binary, ".symtab") ? ".symtab" : ".dynsym";
    Elf *elf = elf_with(binary, table);
    Elf_Scn *section = elf ? zp_elf_section(elf, table) : NULL;
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
        int kind = GELF_ST_TYPE(symbol.st_info);
        if ((kind != STT_OBJECT && kind != STT_TLS) || symbol.st_shndx == SHN_UNDEF) continue;
        const char *name = elf_strptr(elf, elf64_getshdr(section)->sh_link, symbol.st_name);
        if (!name || !*name) continue;
        uint64_t start = symbol.st_value + RANGE_BIAS;
        zp_address_ranges_add(&types->objects[kind == STT_TLS], start, start + symbol.st_size,
                              types->symbols.count);
        ZP_PUSH(&types->symbols, (struct data_symbol){name, symbol.st_value,
                                                      GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                                                      .is_thread_local = kind == STT_TLS});
    }
    for (size_t i = 0; i < ZP_COUNT_OF(types->objects); i++)
        zp_address_ranges_sort(&types->objects[i]);
}

static zp_variable describe(zp_binary *binary, const char *symbol, uint64_t start,
                            bool is_thread_local) {
    zp_catalog *catalog = catalog_of(binary);
    const zp_static *declared = catalog ? zp_catalog_static(catalog, start, is_thread_local) : NULL;
    zp_variable variable = {.name = zp_pool_text(&binary->pool, symbol, strcspn(symbol, "@"))};
    if (zp_starts_with(symbol, "_Z"))
        variable.name = zp_symbol_names_make(&binary->pool, symbol, NULL).name;
    else if (declared && declared->name && declared->function)
        variable.name = zp_pool_format(&binary->pool, "%s::%s", declared->function, declared->name);
    else if (declared && declared->name)
        variable.name = declared->name;
    if (declared) {
        variable.offset_bytes = declared->offset_bytes;
        variable.layout = zp_layout_at(catalog, declared->type);
    }
    return variable;
}

bool zp_binary_variable(zp_binary *binary, uint64_t address, bool is_thread_local,
                        zp_variable *variable) {
    load_objects(binary);
    struct zp_binary_types *types = binary->types;
    const zp_address_range *range =
        zp_address_ranges_find(&types->objects[is_thread_local], address + RANGE_BIAS);
    if (!range) return false;
    uint64_t start = range->low - RANGE_BIAS;
    struct data_symbol *symbol = &types->symbols.items[range->value];
    if (!symbol->variable.name)
        symbol->variable = describe(binary, symbol->raw_name, start, is_thread_local);
    *variable = symbol->variable;
    variable->offset_bytes += address - start;
    return true;
}

/* The linker makes a hidden variable local, so a local one will do if it has no namesake. */
static const struct data_symbol *symbol_named(zp_binary *binary, const char *name, size_t length) {
    load_objects(binary);
    const struct data_symbol *local = NULL;
    size_t local_count = 0;
    for (size_t i = 0; i < binary->types->symbols.count; i++) {
        const struct data_symbol *symbol = &binary->types->symbols.items[i];
        if (strncmp(symbol->raw_name, name, length) != 0 || symbol->raw_name[length]) continue;
        if (!symbol->is_local) return symbol;
        local = symbol;
        local_count++;
    }
    return local_count == 1 ? local : NULL;
}

static void type_by_extern_receiver(zp_binary *binary, zp_typed_site *site) {
    site->has_layout = true;
    size_t length = strcspn(site->name, " ");
    const struct data_symbol *symbol = symbol_named(binary, site->name, length);
    zp_variable variable;
    if (!symbol || !zp_binary_variable(binary, symbol->address, symbol->is_thread_local, &variable))
        return;
    const zp_layout *layout = variable.layout;
    for (char *rest = (char *)site->name + length; layout && *rest == ' ';) {
        uint64_t offset_bytes = strtoull(rest + 1, &rest, 10);
        /* A place past the end was reached by a cast. */
        bool is_inside = offset_bytes < layout->size_bytes;
        layout = is_inside ? zp_layout_field(layout, offset_bytes).pointee : NULL;
    }
    while (layout && layout->kind == ZP_LAYOUT_ARRAY) layout = layout->inner;
    if (!layout) return;
    site->layout = layout;
    site->name = layout->name;
    site->site.element_bytes = layout->size_bytes <= UINT32_MAX ? (uint32_t)layout->size_bytes : 0;
}

zp_typed_site *zp_binary_site(zp_binary *binary, const zp_frame *frame) {
    struct zp_binary_types *types = types_of(binary);
    if (!types->has_sites) load_sites(binary);
    types->has_sites = true;
    const zp_position *at = &frame->position;
    if (!at->file || !at->line || !types->sites.count) return NULL;
    const zp_symbol_names *names = &frame->function->names;
    const char *function = names->linkage_name ?: names->full_name ?: names->name;
    uint32_t number = zp_map_get(&types->site_numbers,
                                 zp_type_site_key(function, at->file, at->line, at->column));
    zp_typed_site *site = number ? &types->sites.items[number - 1] : NULL;
    if (!site || site->is_ambiguous) return NULL;
    if (!(site->site.flags & ZP_SITE_HAS_EXTERN_RECEIVER)) return site;
    if (!site->has_layout) type_by_extern_receiver(binary, site);
    return site->layout ? site : NULL;
}

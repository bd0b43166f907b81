/* What a function is called, and where it is written.
 *
 * The facts are spread over a chain of entries: an inlined call points at an abstract function,
 * which may point at its declaration in a class. With link-time optimization the chain crosses
 * units. The entries that hold the last link give the name its qualifiers. */
#include "writer/base/files.h"
#include "writer/dwarf/signature.h"
#include "writer/dwarf/unit.h"

enum { MAX_LINKS = 8, MAX_QUALIFIERS = 32 };

static zp_entry_place next_link(zp_unit *unit, Dwarf_Die entry) {
    zp_entry_place origin = zp_entry_follow(unit, entry, DW_AT_abstract_origin);
    return origin.offset ? origin : zp_entry_follow(unit, entry, DW_AT_specification);
}

static void take_missing_facts(zp_unit *unit, Dwarf_Die entry, zp_declaration *facts) {
    if (!facts->name) facts->name = zp_entry_text(entry, DW_AT_name);
    if (!facts->linkage_name) facts->linkage_name = zp_entry_text(entry, DW_AT_linkage_name);
    if (!facts->linkage_name) facts->linkage_name = zp_entry_text(entry, DW_AT_MIPS_linkage_name);
    if (!facts->line) facts->line = (uint32_t)zp_entry_number(entry, DW_AT_decl_line);
    facts->is_artificial |= zp_entry_has(entry, DW_AT_artificial);
    if (!facts->result) facts->result = zp_signature_result(unit->entries, entry);
    if (!facts->column) facts->column = (uint32_t)zp_entry_number(entry, DW_AT_decl_column);
    Dwarf_Bool has_file = false;
    if (!facts->file && dwarf_hasattr(entry, DW_AT_decl_file, &has_file, NULL) == DW_DLV_OK &&
        has_file)
        facts->file = zp_unit_file(unit, zp_entry_number(entry, DW_AT_decl_file));
}

/* Gathers the facts along a chain, and moves `link` to its end. Returns the tag there. */
static Dwarf_Half follow_chain(zp_entry_place *link, zp_declaration *facts) {
    Dwarf_Half tag = 0;
    for (int i = 0; i < MAX_LINKS && link->offset; i++) {
        Dwarf_Die entry = zp_entry_at(link->unit->entries, link->offset);
        if (!entry) break;
        take_missing_facts(link->unit, entry, facts);
        tag = zp_entry_tag(entry);
        zp_entry_place next = next_link(link->unit, entry);
        dwarf_dealloc_die(entry);
        if (!next.offset) break;
        *link = next;
    }
    return tag;
}

static int compare_nesting(const void *offset, const void *item) {
    Dwarf_Off a = *(const Dwarf_Off *)offset, b = ((const zp_nesting *)item)->entry;
    return (a > b) - (a < b);
}

static Dwarf_Off holder_of(zp_entry_place inner) {
    if (!inner.unit->nesting.count) return 0;
    const zp_nesting *found = bsearch(&inner.offset, inner.unit->nesting.items,
                                      inner.unit->nesting.count, sizeof *found, compare_nesting);
    return found ? found->parent : 0;
}

static const char *name_unnamed(zp_entry_place place, Dwarf_Half tag, const char *member) {
    if (tag == DW_TAG_namespace) return "(anonymous namespace)";
    unsigned lambda = place.offset ? zp_lambda_number(place, holder_of(place)) : 0;
    if (lambda) return zp_pool_format(place.unit->info->pool, "{lambda#%u}", lambda);
    return zp_starts_with(member, "operator()") ? "{lambda}" : "{unnamed type}";
}

/* Fills in the qualifiers, and the place of a function that has none, such as gcc's lambdas. */
static void qualify(zp_entry_place link, zp_declaration *facts) {
    zp_pool *pool = link.unit->info->pool;
    for (int i = 0; i < MAX_QUALIFIERS && (link.offset = holder_of(link)); i++) {
        zp_declaration holder = {0};
        Dwarf_Half tag = follow_chain(&link, &holder);
        const char *name = holder.name ? holder.name : name_unnamed(link, tag, facts->name);
        facts->name = zp_pool_format(pool, "%s::%s", name, facts->name);
        if (!facts->file && holder.file && tag != DW_TAG_namespace) {
            facts->file = holder.file;
            facts->line = holder.line;
        }
    }
}

/* The entry that all inlined copies of a function share. */
static zp_entry_place find_origin(zp_unit *unit, Dwarf_Off offset) {
    Dwarf_Die entry = zp_entry_at(unit->entries, offset);
    if (!entry) return (zp_entry_place){unit, 0};
    zp_entry_place origin = zp_entry_follow(unit, entry, DW_AT_abstract_origin);
    dwarf_dealloc_die(entry);
    return origin.offset ? origin : (zp_entry_place){unit, offset};
}

/* Where the copy of a function that is not inlined has code, or 0. */
static uint64_t address_of_copy(zp_entry_place origin) {
    zp_unit *unit = origin.unit;
    for (size_t i = 0; !unit->has_copies && i < unit->functions.count; i++) {
        zp_entry_place copied = find_origin(unit, unit->functions.items[i].value);
        if (copied.unit == unit) *zp_map_at(&unit->copies, copied.offset) = 1 + i;
    }
    unit->has_copies = true;
    uint32_t number = zp_map_get(&unit->copies, origin.offset);
    return number ? unit->functions.items[number - 1].low : 0;
}

/* Compilers name what they make up, such as OpenMP regions, by its symbol. */
static bool is_symbol(const char *name) {
    return zp_starts_with(name, "_Z") || strstr(name, "._omp_") || strstr(name, ".omp");
}

static uint32_t declare(zp_debug_info *info, zp_entry_place origin) {
    uint32_t number = zp_map_get(&origin.unit->declarations, origin.offset);
    if (number) return number;
    zp_declaration *facts = zp_pool_zeroed(info->pool, sizeof *facts);
    ZP_PUSH(&info->declarations, facts);
    number = *zp_map_at(&origin.unit->declarations, origin.offset) = info->declarations.count;
    zp_entry_place last = origin;
    follow_chain(&last, facts);
    if (!facts->name) return number;
    if (!facts->linkage_name && is_symbol(facts->name)) facts->linkage_name = facts->name;
    qualify(last, facts);
    /* gcc writes every lambda among a template's arguments alike. */
    if (!facts->linkage_name && (!facts->file || strstr(facts->name, "<lambda")))
        facts->address = address_of_copy(origin);
    return number;
}

const zp_declaration *zp_unit_declaration(zp_unit *unit, Dwarf_Off entry) {
    uint32_t number = zp_map_get(&unit->declarations, entry);
    if (!number) {
        number = declare(unit->info, find_origin(unit, entry));
        *zp_map_at(&unit->declarations, entry) = number;
    }
    const zp_declaration *facts = unit->info->declarations.items[number - 1];
    return facts->name || facts->linkage_name ? facts : NULL;
}

/* Function symbols, PLT stubs and the starts of functions that have no symbol. */
#include "writer/symbols/symbol_table.h"

#include "abi/processor.h"

#include <gelf.h>

enum { MAX_SIZELESS_BYTES = 64 };

/* Among aliases, the name that a programmer would write: free, not cfree or __libc_free. */
static uint64_t rank_alias(const char *name, const GElf_Sym *symbol) {
    size_t underscores = strspn(name, "_"), length = strcspn(name, "@");
    uint64_t rank = underscores < 3 ? 3 - underscores : 0;
    rank = rank << 1 | (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
    return rank << 16 | (length < UINT16_MAX ? UINT16_MAX - length : 0);
}

static const char *read_symbol(Elf *elf, Elf_Scn *section, size_t index, GElf_Sym *symbol) {
    if (!section || !gelf_getsym(elf_getdata(section, NULL), (int)index, symbol)) return NULL;
    const char *name = elf_strptr(elf, elf64_getshdr(section)->sh_link, symbol->st_name);
    return name && *name ? name : NULL;
}

/* Assembly may leave a function's size out. It then runs to the next one, within reason. */
static void bound_sizeless(zp_address_ranges *ranges) {
    uint64_t next = 0;
    for (size_t i = ranges->count; i-- > 0;) {
        zp_address_range *range = &ranges->items[i];
        if (i + 1 < ranges->count && range[1].low > range->low) next = range[1].low;
        if (range->high != range->low + 1) continue;
        bool is_near = next && next - range->low < MAX_SIZELESS_BYTES;
        range->high = is_near ? next : range->low + MAX_SIZELESS_BYTES;
    }
}

/* It reads no name: few are ever needed, and those of a large library fill megabytes. */
bool zp_symbol_table_load(zp_symbol_table *table, Elf *elf, const char *name) {
    Elf_Scn *section = zp_elf_section(elf, name);
    zp_byte_view symbols = zp_elf_contents(elf, section);
    size_t count = symbols.size_bytes / sizeof(Elf64_Sym);
    if (!count || (uintptr_t)symbols.data % _Alignof(Elf64_Sym)) return false;
    zp_byte_view names = zp_elf_contents(elf, elf_getscn(elf, elf64_getshdr(section)->sh_link));
    while (names.size_bytes && names.data[names.size_bytes - 1]) names.size_bytes--;
    *table = (zp_symbol_table){.symbols = (const Elf64_Sym *)symbols.data, .names = names};

    for (size_t i = 1; i < count; i++) {
        const Elf64_Sym *symbol = &table->symbols[i];
        int type = ELF64_ST_TYPE(symbol->st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF) continue;
        if (!symbol->st_name || symbol->st_name >= names.size_bytes) continue;
        uint64_t end = symbol->st_value + (symbol->st_size ? symbol->st_size : 1);
        zp_address_ranges_add(&table->ranges, symbol->st_value, end, i);
    }
    zp_address_ranges_sort(&table->ranges);
    bound_sizeless(&table->ranges);
    zp_address_ranges_measure(&table->ranges);
    return true;
}

bool zp_symbol_table_defines(const zp_symbol_table *table, const char *name) {
    if (!table->ranges.count ||
        !memmem(table->names.data, table->names.size_bytes, name, strlen(name) + 1))
        return false;
    for (size_t i = 0; i < table->ranges.count; i++) {
        const Elf64_Sym *symbol = &table->symbols[table->ranges.items[i].value];
        if (strcmp((const char *)table->names.data + symbol->st_name, name) == 0) return true;
    }
    return false;
}

void zp_symbol_table_free(zp_symbol_table *table) {
    free(table->ranges.items);
    if (table->rest) free(table->rest->ranges.items);
}

static const char *find_in(const zp_symbol_table *table, uint64_t address, uint64_t *start) {
    const zp_address_range *ranges = table->ranges.items,
                           *last = zp_address_ranges_find(&table->ranges, address);
    if (!last) return NULL;
    const char *best = NULL;
    uint64_t best_rank = 0;
    for (size_t i = last - ranges + 1; i-- > 0 && ranges[i].low == last->low;) {
        const Elf64_Sym *symbol = &table->symbols[ranges[i].value];
        const char *name = (const char *)table->names.data + symbol->st_name;
        uint64_t rank = *name && address < ranges[i].high ? 1 + rank_alias(name, symbol) : 0;
        if (rank <= best_rank) continue;
        best = name;
        best_rank = rank;
    }
    if (best) *start = last->low;
    return best;
}

const char *zp_symbol_table_find(const zp_symbol_table *table, uint64_t address, uint64_t *start) {
    const char *name = find_in(table, address, start);
    return name || !table->rest ? name : find_in(table->rest, address, start);
}

zp_code_sections zp_code_sections_of(Elf *elf) {
    return (zp_code_sections){
        .elf = elf,
        .stubs = {zp_elf_section(elf, ".plt"), zp_elf_section(elf, ".plt.sec"),
                  zp_elf_section(elf, ".plt.got"), zp_elf_section(elf, ".iplt")},
        .unwind_index = zp_elf_section(elf, ".eh_frame_hdr"),
        .unwind_entries = zp_elf_section(elf, ".eh_frame"),
        .go_table = zp_elf_section(elf, ".gopclntab"),
    };
}

static const char *name_slot(Elf *elf, const zp_processor *processor, const zp_symbol_table *table,
                             uint64_t slot) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (!header || header->sh_type != SHT_RELA) continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            if (relocation.r_offset != slot) continue;
            uint64_t start;
            if (GELF_R_TYPE(relocation.r_info) == processor->ifunc_relocation)
                return zp_symbol_table_find(table, (uint64_t)relocation.r_addend, &start);
            GElf_Sym symbol;
            return read_symbol(elf, elf_getscn(elf, header->sh_link), GELF_R_SYM(relocation.r_info),
                               &symbol);
        }
    }
    return NULL;
}

bool zp_plt_find(const zp_code_sections *code, const zp_symbol_table *table, uint64_t address,
                 const char **target) {
    for (size_t i = 0; i < ZP_COUNT_OF(code->stubs); i++) {
        Elf_Scn *section = code->stubs[i];
        const Elf64_Shdr *header = section ? elf64_getshdr(section) : NULL;
        if (!header || address - header->sh_addr >= header->sh_size) continue;
        zp_byte_view stubs = zp_elf_contents(code->elf, section);
        zp_plt plt = {stubs.data, stubs.size_bytes, header->sh_entsize, header->sh_addr};
        const zp_processor *processor = zp_processor_of(elf64_getehdr(code->elf));
        uint64_t slot = processor ? processor->stub_slot(&plt, address - plt.address) : 0;
        *target = slot ? name_slot(code->elf, processor, table, slot) : NULL;
        return true;
    }
    return false;
}

/* The end of the function whose unwind entry is at `entry`, or UINT64_MAX if that is unknown. */
static uint64_t end_of_function(const zp_code_sections *code, uint64_t entry, uint64_t start) {
    struct {
        uint32_t length, common;
        int32_t distance;
        uint32_t size_bytes;
    } head;
    zp_byte_view entries = zp_elf_contents(code->elf, code->unwind_entries);
    if (entries.size_bytes < sizeof head) return UINT64_MAX;
    uint64_t at = entry - elf64_getshdr(code->unwind_entries)->sh_addr;
    if (at > entries.size_bytes - sizeof head) return UINT64_MAX;
    memcpy(&head, entries.data + at, sizeof head);
    bool has_usual_encoding = entry + 2 * sizeof(uint32_t) + (uint64_t)head.distance == start;
    return has_usual_encoding ? start + head.size_bytes : UINT64_MAX;
}

zp_code_extent zp_extent_at(const zp_code_sections *code, uint64_t address) {
    /* Version 1, and the encodings that every linker uses: then come two words and sorted pairs. */
    static const uint8_t usual_header[] = {1, 0x1b, 0x03, 0x3b};
    enum { HEADER_BYTES = 12, PAIR_BYTES = 8 };
    Elf_Scn *section = code->unwind_index;
    zp_byte_view index = zp_elf_contents(code->elf, section);
    if (index.size_bytes < HEADER_BYTES || memcmp(index.data, usual_header, 4) != 0)
        return (zp_code_extent){.start = address};

    uint64_t base = elf64_getshdr(section)->sh_addr, found = address, entry = 0, next = 0;
    for (size_t begin = 0, end = (index.size_bytes - HEADER_BYTES) / PAIR_BYTES; begin < end;) {
        size_t middle = begin + (end - begin) / 2;
        int32_t distances[2];
        memcpy(distances, index.data + HEADER_BYTES + middle * PAIR_BYTES, sizeof distances);
        uint64_t start = base + (uint64_t)distances[0];
        if (start > address) {
            next = start;
            end = middle;
        } else {
            found = start;
            entry = base + (uint64_t)distances[1];
            begin = middle + 1;
        }
    }
    uint64_t end = entry ? end_of_function(code, entry, found) : UINT64_MAX;
    return address < end ? (zp_code_extent){.start = found} : (zp_code_extent){end, true, next};
}

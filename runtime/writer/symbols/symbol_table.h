/* What an ELF file says about its functions without debug information. */
#ifndef ZP_WRITER_SYMBOL_TABLE_H
#define ZP_WRITER_SYMBOL_TABLE_H

#include "writer/base/elf_file.h"
#include "writer/base/ranges.h"

typedef struct zp_symbol_table {
    zp_address_ranges ranges; /* value: an index of symbols */
    const Elf64_Sym *symbols;
    zp_byte_view names;
    struct zp_symbol_table *rest; /* asked about what this one lacks; or NULL */
} zp_symbol_table;

/* The sections that tell about code without a symbol. Any may be NULL. */
typedef struct {
    Elf *elf;
    Elf_Scn *stubs[4], *unwind_index, *unwind_entries, *go_table;
} zp_code_sections;

/* Fills an empty table with the functions of the section `name`, if there is one. `elf` must
 * outlive the table. */
bool zp_symbol_table_load(zp_symbol_table *table, Elf *elf, const char *name);
void zp_symbol_table_free(zp_symbol_table *table);

/* The most public name of the function that holds `address`, and its start; or NULL. */
const char *zp_symbol_table_find(const zp_symbol_table *table, uint64_t address, uint64_t *start);

bool zp_symbol_table_defines(const zp_symbol_table *table, const char *name);

zp_code_sections zp_code_sections_of(Elf *elf);

/* Whether `address` is in a PLT stub. If so, `target` is the symbol that it jumps to, or NULL. */
bool zp_plt_find(const zp_code_sections *code, const zp_symbol_table *table, uint64_t address,
                 const char **target);

typedef struct {
    uint64_t start;
    bool is_gap; /* it is no function, but all the code between two that the unwind table has */
    uint64_t gap_end; /* 0 after the last */
} zp_code_extent;

/* The function at `address`, by the unwind table. It starts at `address` if that cannot tell. */
zp_code_extent zp_extent_at(const zp_code_sections *code, uint64_t address);

#endif

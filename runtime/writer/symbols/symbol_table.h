/* What an ELF file says about its functions without debug information. */
#ifndef ZP_WRITER_SYMBOL_TABLE_H
#define ZP_WRITER_SYMBOL_TABLE_H

#include "writer/base/elf_file.h"
#include "writer/base/spans.h"

typedef struct {
    zp_spans spans; /* value: how public the name is << 32 | an index of names */
    ZP_ARRAY(const char *) names;
} zp_symbol_table;

/* Adds the functions of the section `name`, if there is one. `elf` must outlive the table. */
bool zp_symbol_table_load(zp_symbol_table *table, Elf *elf, const char *name);
void zp_symbol_table_free(zp_symbol_table *table);

/* The most public name of the function that holds `address`, and its start; or NULL. */
const char *zp_symbol_table_find(const zp_symbol_table *table, uint64_t address, uint64_t *start);

/* Whether `address` is in a PLT stub. If so, `target` is the symbol that it jumps to, or NULL. */
bool zp_plt_find(Elf *elf, const zp_symbol_table *table, uint64_t address, const char **target);

/* The start of the function at `address`, by the unwind table; `address` if that cannot tell. */
uint64_t zp_function_start(Elf *elf, uint64_t address);

#endif

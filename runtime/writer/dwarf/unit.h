/* What the files of this folder share: a compilation unit and the tables decoded from it. */
#ifndef ZP_WRITER_DWARF_UNIT_H
#define ZP_WRITER_DWARF_UNIT_H

#include "containers/map.h"
#include "writer/base/ranges.h"
#include "writer/dwarf/debug_info.h"
#include "writer/dwarf/library.h"
#include "writer/dwarf/outline.h"

/* Entries nested deeper than this are not visited. */
#define ZP_DWARF_MAX_DEPTH 1024

#define ZP_DWARF_PLACEHOLDER "<DW_FORM_"

typedef struct {
    uint64_t address;
    uint32_t file, line, column;
} zp_line_row;

typedef struct {
    bool is_loaded;
    ZP_ARRAY(const char *) raw_files;  /* by file number */
    const char **files;                /* the same, each resolved on first use */
    ZP_ARRAY(const uint8_t *) digests; /* the MD5 of each, or none */
    ZP_ARRAY(zp_line_row) rows;
    zp_address_ranges sequences; /* value: the first row << 32 | the one after the last */
} zp_line_table;

/* A function's body, or a call inlined in it. They are kept in preorder. */
typedef struct {
    Dwarf_Off entry;
    size_t first_range, end_range; /* in scope_ranges */
    size_t end;                    /* the first scope that is not inside this one */
    uint32_t call_file, call_line, call_column;
    bool has_ranges, has_call; /* each is read on first use */
} zp_scope;

/* An entry that is part of qualified names, and the one that holds it, or 0. */
typedef struct {
    Dwarf_Off entry, parent;
} zp_nesting;

typedef struct {
    zp_debug_info *info;
    Dwarf_Off root; /* in the binary's own file; the skeleton of a split unit */
    Dwarf_Half version, offset_bytes;
    const char *folder;
    uint64_t abbreviations, base_address, addresses_base, ranges_base, split_id;
    bool is_misread;

    /* Where its entries are: the binary's own file, or a split one. NULL if they are lost. */
    zp_dwarf_file *entries;
    Dwarf_Off entries_root;
    uint64_t range_lists_base;

    zp_line_table lines;

    bool has_functions;
    zp_outline outline;
    zp_address_ranges functions;  /* value: the entry */
    ZP_ARRAY(zp_nesting) nesting; /* sorted by entry */
    ZP_ARRAY(zp_scope) scopes;
    zp_address_ranges scope_ranges; /* not sorted */
    zp_map first_scopes;            /* a function's entry -> 1 + the index of its body */
    zp_map copies;                  /* an inline function -> 1 + an index of functions */
    bool has_copies;
    zp_map declarations; /* an entry -> 1 + an index of the binary's declarations */
} zp_unit;

typedef struct {
    zp_unit *unit;
    Dwarf_Off offset; /* 0 for none */
} zp_entry_place;

typedef struct {
    Elf *elf; /* NULL if it is a part of the package */
    zp_dwarf_file *file;
} zp_split_file;

struct zp_debug_info {
    zp_pool *pool;
    const char *path;
    zp_dwarf_file *file;
    ZP_ARRAY(zp_unit) units;       /* sorted by root */
    zp_address_ranges unit_ranges; /* value: an index of units */
    ZP_ARRAY(zp_split_file) split_files;
    ZP_ARRAY(zp_declaration *) declarations;
    zp_debug_info *shared; /* what dwz moved to another file, or NULL */
    bool sought_package;
    Elf *package;
    unsigned faults;
};

/* entries.c */

typedef struct {
    Dwarf_Die root; /* the caller releases it */
    Dwarf_Half version, offset_bytes;
    uint64_t abbreviations_offset, split_id;
} zp_unit_header;

/* Steps to the next unit of `file` that may hold code. */
bool zp_unit_header_next(zp_dwarf_file *file, zp_unit_header *header);
/* Each is NULL if there is no such entry. zp_entry_next releases its argument. */
Dwarf_Die zp_entry_at(const zp_dwarf_file *file, Dwarf_Off offset);
Dwarf_Die zp_entry_first_child(Dwarf_Die entry);
Dwarf_Die zp_entry_next(const zp_dwarf_file *file, Dwarf_Die entry);
Dwarf_Off zp_entry_offset(Dwarf_Die entry);
Dwarf_Half zp_entry_tag(Dwarf_Die entry);
bool zp_entry_has(Dwarf_Die entry, Dwarf_Half name);
/* Empty if the attribute is absent or no expression. It lasts as long as the file. */
zp_byte_view zp_entry_expression(Dwarf_Die entry, Dwarf_Half name);
/* A constant, an index, a section offset or the offset of another entry; 0 if absent. */
uint64_t zp_entry_number(Dwarf_Die entry, Dwarf_Half name);
uint64_t zp_attribute_number(Dwarf_Attribute attribute);
/* NULL if absent. It lasts as long as the file. */
const char *zp_entry_text(Dwarf_Die entry, Dwarf_Half name);

/* references.c: the entry that an attribute refers to. */
zp_entry_place zp_entry_follow(zp_unit *unit, Dwarf_Die entry, Dwarf_Half name);

/* lambdas.c: its place, from 1, among the lambdas of `holder`; 0 if it is not one of gcc's. */
unsigned zp_lambda_number(zp_entry_place class, Dwarf_Off holder);

/* raw.c */

/* Adds the address ranges of `entry`, which is of `unit`, to `ranges`. */
void zp_entry_add_ranges(const zp_unit *unit, Dwarf_Die entry, zp_address_ranges *ranges,
                         uint64_t value);
uint64_t zp_entry_low_address(const zp_unit *unit, Dwarf_Die entry);
/* Whether libdwarf would misread any entry that uses the abbreviations at `offset`, or with a
 * `tag` other than 0, any such entry of that tag. */
bool zp_abbreviations_are_misread(const zp_dwarf_file *file, uint64_t offset, Dwarf_Half tag);

/* split.c: points `entries` at the split file that the unit's root names, if it names one. */
void zp_unit_follow_split(zp_unit *unit);

/* line_program.c: adds the rows of the table at `offset`. Returns its version, or 0 if it is bad.
 */
unsigned zp_line_program_run(zp_line_table *table, zp_byte_view section, uint64_t offset);

/* line_digests.c: `header` is a DWARF 5 table's, from its list of folders on. */
void zp_line_digests_read(zp_line_table *table, zp_byte_view header, size_t offset_bytes);

/* lines.c */
const char *zp_unit_file(zp_unit *unit, uint64_t number);
uint32_t zp_unit_code_above(zp_unit *unit, zp_position position, zp_addresses *found);
bool zp_unit_position(zp_unit *unit, uint64_t address, zp_position *position);

/* scopes.c */
void zp_unit_index_functions(zp_unit *unit);
/* Appends a frame for each scope at `address`. The last one has no position. */
void zp_unit_add_frames(zp_unit *unit, uint64_t address, zp_source_frames *frames);

/* declarations.c: NULL if the function at `entry` has no name. */
const zp_declaration *zp_unit_declaration(zp_unit *unit, Dwarf_Off entry);

#endif

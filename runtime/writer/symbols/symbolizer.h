/* The symbolizer turns an address in a binary into frames, by the best means that the binary
 * allows: debug information, then symbols, then `name+0xoffset`. It never uses a file other than
 * the one that ran. All that it returns lasts as long as it does, unless noted. */
#ifndef ZP_WRITER_SYMBOLIZER_H
#define ZP_WRITER_SYMBOLIZER_H

#include "writer/dwarf/debug_info.h"
#include "writer/symbols/names.h"
#include "zprof_writer.h"

/* A binary as it was when it ran. */
typedef struct {
    const char *path;
    zp_byte_view build_id;
    uint64_t file_bytes, file_modified_ns; /* 0 if unknown */
    bool is_executable, is_probed, is_vdso;
    bool serves_installed_program; /* a library whose functions stand in for the user's */
    /* Other ways to the file, tried if its path fails; NULL if there are none. */
    const char *spare_paths[3];
    const char *root;   /* a folder that stands for the process's own root, or NULL */
    zp_byte_view image; /* the file itself, if the agent copied it */
} zp_binary_identity;

typedef enum {
    ZP_BINARY_MISSING,
    ZP_BINARY_CHANGED,
    ZP_BINARY_STRIPPED,
    ZP_BINARY_SYMBOLS,
    ZP_BINARY_DEBUG_INFO,
} zp_binary_state;

typedef struct {
    zp_binary_state state;
    unsigned debug_faults; /* ZP_DEBUG_, of the units decoded so far */
    uint64_t modified_ns;  /* 0 if unknown */
} zp_binary_status;

typedef struct {
    zp_symbol_names names;
    const char *file; /* NULL if unknown */
    uint32_t line;
    bool is_user, is_allocator;
    uint32_t traits; /* ECOPROF_FUNCTION_IMPLICIT and ECOPROF_FUNCTION_GIVES_ flags */
    bool is_offset;  /* it has no name */
    bool is_region;  /* the body of an OpenMP construct */
} zp_function;

typedef struct {
    const zp_function *function; /* never NULL */
    zp_position position;
    bool may_continue; /* it is in a piece of the function, which the rest may have called */
} zp_frame;

typedef struct zp_binary zp_binary;

/* `places` must outlive the symbolizer. */
void zp_symbolizer_search_in(zp_symbolizer *symbolizer, const zp_symbol_places *places);

/* Never fails: a binary that cannot be used still gives offsets. It copies `identity`. */
zp_binary *zp_symbolizer_open(zp_symbolizer *symbolizer, const zp_binary_identity *identity);

/* The frames at `address`, as linked, outermost first; the rest are inlined. There is at least one.
 * The array lasts until the next call for this binary. */
const zp_frame *zp_binary_resolve(zp_binary *binary, uint64_t address, size_t *count);

zp_binary_status zp_binary_describe(const zp_binary *binary);

typedef enum { ZP_LANGUAGE_C, ZP_LANGUAGE_RUST, ZP_LANGUAGE_OTHER } zp_language;

/* What its user writes in: C or C++, unless it shows otherwise or is an interpreter. It searches
 * the file, so ask only to word a warning. */
zp_language zp_binary_language(const zp_binary *binary);

/* Whether its symbols have a function of that name. */
bool zp_binary_defines(const zp_binary *binary, const char *name);

/* Whether a debug file that is found later could tell more about its addresses. */
bool zp_binary_awaits_lines(const zp_binary *binary);

/* Visits the MD5 that each source file had in the build, where that is known. */
void zp_binary_visit_digests(zp_binary *binary, zp_digest_visitor *visit, void *context);

/* An entry of abi/compile_commands.h. */
typedef struct {
    const char *version, *folder, *file, *flags;
} zp_compile_command;

typedef void zp_command_visitor(const zp_compile_command *command, void *context);
void zp_binary_visit_commands(zp_binary *binary, zp_command_visitor *visit, void *context);

#endif

/* The state of one conversion from a recording to a profile, and the functions that turn its
 * addresses into frames and its paths into stacks. Each is resolved once, when first asked for. */
#ifndef ZP_WRITER_STACKS_CONVERSION_H
#define ZP_WRITER_STACKS_CONVERSION_H

#include "containers/map.h"
#include "writer/recording/history.h"
#include "writer/stacks/jit_map.h"
#include "writer/symbols/symbolizer.h"

typedef struct {
    const zp_module_record *record;
    zp_binary *binary; /* NULL until a stack needs it */
    zp_byte_view image;
    ecoprof_id id;
    bool is_c_runtime, is_cxx_runtime, has_user_code, has_user_lines;
    zp_map sites;           /* an address -> 1 + the index of its first site frame */
    zp_map typed_addresses; /* an address -> 1 + an index of address_types */
} zp_module;

/* One frame of an address. Those inlined into it follow it. */
typedef struct {
    ecoprof_id frame;
    bool is_last;
    bool starts_program; /* the loader's or libc's way to constructors and destructors */
    bool starts_thread;  /* the C++ or Rust library's way to a thread's function */
    bool starts_rust;    /* the first step from C's main to the program's own */
    bool may_continue;   /* if its caller has the same name, the two are one call */
    bool is_part;        /* a piece of a function; one that calls itself is recursion */
} zp_site_frame;

/* Time that samples found in zprof's code while a node of a call tree was being timed. */
typedef struct {
    uint32_t node;
    double ns;
} zp_own_time;

typedef struct {
    zp_recording *recording;
    const zp_writer_options *options;
    zp_symbolizer *symbolizer;
    ecoprof *profile;

    ZP_ARRAY(zp_module) modules;
    zp_map module_indexes; /* a record's id -> 1 + an index of modules */
    zp_map function_ids;   /* by the address of a zp_function */
    ZP_ARRAY(zp_site_frame) site_frames;
    zp_site_frame unknown; /* the last frame asked for of code that is in no file */
    zp_jit_map jit_map;
    zp_map file_ids, name_ids;
    struct zp_path_state *paths;
    ZP_ARRAY(zp_path_id) unresolved;
    ZP_ARRAY(struct zp_address_type) address_types;
    ZP_ARRAY(zp_own_time) own_times;

    zp_history_log history;
    const ecoprof_table *followed_table; /* the last whose history was added to */
    ecoprof_table *history_table;
} zp_conversion;

static inline ecoprof_id zp_thread_of(const zp_cell *cell) {
    return cell->thread + 1U;
}

/* frames.c */

/* Lists the recording's modules. It must run before any other function here. */
void zp_convert_modules(zp_conversion *self);
void zp_module_add(zp_conversion *self, const zp_module_record *record);
/* The module whose record has that id, with its binary open; or NULL. */
zp_module *zp_module_opened(zp_conversion *self, uint32_t id);
/* The frames of an address, outermost first. The pointer lasts until the next call. */
const zp_site_frame *zp_frames_of_address(zp_conversion *self, uint32_t module, uint64_t address);
/* A frame with a name and ECOPROF_FUNCTION_ flags, but no code. */
ecoprof_id zp_frame_named(zp_conversion *self, const char *name, uint32_t flags);

/* stacks.c */

/* A stack that is being built from its root. All zero is empty. */
typedef struct zp_path_state {
    ecoprof_id stack;
    uint32_t depth : 23, ends_in_part : 1, phase : 4, fault : 4;
} zp_stack_top;

/* Adds the frames of one address. */
zp_stack_top zp_stack_extend(zp_conversion *self, zp_stack_top top, const zp_site_frame *site);

/* Never 0: a path that cannot be followed is under [broken stack]. */
ecoprof_id zp_stack_of_path(zp_conversion *self, zp_path_id path);
/* The stack of the function that a thread started in, or 0. */
ecoprof_id zp_stack_of_thread(zp_conversion *self, const zp_thread_entry *thread);

typedef enum { ZP_STACK_WHOLE, ZP_STACK_BROKEN, ZP_STACK_CUT, ZP_STACK_FAULTS } zp_stack_fault;
zp_stack_fault zp_fault_of_path(zp_conversion *self, zp_path_id path);

#endif

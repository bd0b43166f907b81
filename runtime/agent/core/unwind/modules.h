/* The binaries that are loaded. Each is described in the recording when an address in it is first
 * seen, so a library keeps its name after it is unloaded. Signal-safe and free of locks. */
#ifndef ZP_AGENT_MODULES_H
#define ZP_AGENT_MODULES_H

#include "core/record/recording.h"
#include "core/unwind/eh_frame.h"
#include "machine/returns.h"

#include <elf.h>

typedef struct {
    const Elf64_Phdr *first;
    size_t count;
    uintptr_t bias;
} zp_segment_table;

typedef struct {
    zp_module_record *record;
    zp_unwind_data unwind;
    zp_segment_table segments;
    uintptr_t start, end;
    uint64_t name_digest; /* of the loader's name for it */
    bool is_loader;
    _Atomic bool is_image_tried;
} zp_module;

bool zp_modules_start(void);

/* Returns NULL for an address outside any binary, or if there is no room to describe it. */
const zp_module *zp_module_at(uintptr_t address);

/* The segment of code that holds `address`. It is empty if there is none. */
zp_code zp_module_code(const zp_module *module, uintptr_t address);

/* An address as its binary was linked. `module` is a record's id or ZP_MODULE_NONE. */
zp_path zp_module_frame(uint32_t module, uintptr_t address);

/* Keeps a copy of each library whose file has gone since it was first seen. `closing`, unless it is
 * NULL, is the handle of the only one to look at, which is about to be unloaded. */
void zp_modules_keep_vanished(const void *closing);

/* Returns a module that has been unloaded since the last call, or NULL. Not signal-safe. */
const zp_module *zp_modules_take_unloaded(void);

#endif

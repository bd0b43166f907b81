/* Warnings about allocators whose blocks are missing from the profile. */
#include "abi/allocators.h"
#include "writer/base/files.h"
#include "writer/convert/steps.h"

/* The agent sees only a malloc that the executable exports. */
static bool has_private_malloc(zp_conversion *self) {
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module *module = &self->modules.items[i];
        if ((module->record->flags & (ZP_MODULE_EXECUTABLE | ZP_MODULE_PROBED)) !=
            ZP_MODULE_EXECUTABLE)
            continue;
        zp_module_opened(self, module->record->id);
        return module->binary && zp_binary_defines(module->binary, "malloc");
    }
    return false;
}

static void warn_of_hidden_allocator(zp_conversion *self) {
    uint32_t flags = self->recording->header.flags;
    if (!(flags & ZP_RECORDING_HIDDEN_ALLOCATOR) &&
        (flags & ZP_RECORDING_NO_HEAP || !has_private_malloc(self)))
        return;
    const uint32_t probed_executable = ZP_MODULE_EXECUTABLE | ZP_MODULE_PROBED;
    const char *unseen =
        "zprof cannot see in a binary that was not rebuilt; use `zprof cc --profile`";
    for (size_t i = 0; i < self->modules.count; i++)
        if ((self->modules.items[i].record->flags & probed_executable) == probed_executable)
            unseen = "zprof cannot see when it is called through a pointer or from a library "
                     "opened later";
    ecoprof_add_warning(self->profile, "the program has its own allocator, which %s", unseen);
}

static bool has_counted_family(const zp_recording *recording, const char *function) {
#define SYMBOL_OF(id, symbol, shape, name) #symbol,
    static const char *const symbols[] = {ZP_ALLOCATORS(SYMBOL_OF)};
    for (size_t i = 0; i < recording->cell_count; i++) {
        const zp_cell *cell = &recording->cells[i];
        unsigned allocator = zp_allocator_in(cell->detail);
        if ((cell->kind == ZP_CELL_HEAP || cell->kind == ZP_CELL_HEAP_SAMPLE) &&
            allocator < ZP_ALLOCATOR_COUNT &&
            strncmp(symbols[allocator], function, strlen("je_")) == 0)
            return true;
    }
    return false;
}

/* A binary that defines malloc too is the program's ordinary allocator, under a second name. */
static void warn_of_bundled_allocator(zp_conversion *self, const zp_module *module) {
    static const struct {
        const char *function, *sign;
    } families[] = {{"je_malloc", "je_mallctl"},
                    {"_rjem_malloc", "_rjem_malloc"},
                    {"mi_malloc", "mi_free"},
                    {"tc_malloc", "tc_version"}};
    for (size_t i = 0; i < ZP_COUNT_OF(families); i++) {
        const char *function = families[i].function;
        if (!zp_binary_defines(module->binary, function) ||
            !zp_binary_defines(module->binary, families[i].sign) ||
            zp_binary_defines(module->binary, "malloc") ||
            has_counted_family(self->recording, function))
            continue;
        ecoprof_add_warning(
            self->profile, "%s has an allocator of its own, %s, whose blocks are not counted; %s",
            zp_base_name(module->record->path), function,
            function[0] == '_'
                ? "build it with the system's allocator"
                : "build its callers with `zprof cc --profile`, or use libc's allocator");
    }
}

void zp_warn_of_unseen_allocators(zp_conversion *self) {
    warn_of_hidden_allocator(self);
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module *module = &self->modules.items[i];
        /* A short run may have no frame in the executable. The system's libraries bundle nothing,
         * and their names are many. */
        if (module->record->flags & ZP_MODULE_EXECUTABLE)
            zp_module_opened(self, module->record->id);
        if (module->binary &&
            (module->has_user_code || module->record->flags & ZP_MODULE_EXECUTABLE))
            warn_of_bundled_allocator(self, module);
    }
}

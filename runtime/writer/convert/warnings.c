/* Everything that makes a profile less trustworthy, each with what to do about it. Reports add two
 * of their own, from the run itself: too few samples, and a run that was cut short. */
#include <inttypes.h>
#include <stdio.h>

#include "writer/base/files.h"
#include "writer/convert/steps.h"

enum { MAX_NOTES = 100, MAX_MODULE_WARNINGS = 8 };

static void warn_of_losses(zp_conversion *self) {
    for (int loss = 0; loss < ZP_LOSS_COUNT; loss++) {
        uint64_t lost = self->recording->header.losses[loss];
        if (!lost) continue;
        char count[24];
        (void)snprintf(count, sizeof count, "%" PRIu64, lost);
#define WARN_OF_LOSS(id, warning)                                                                  \
    if (loss == ZP_LOSS_##id) ecoprof_add_warning(self->profile, warning, count);
        ZP_LOSSES(WARN_OF_LOSS)
    }
}

static void pass_on_notes(zp_conversion *self) {
    zp_records notes = zp_recording_records(self->recording, ZP_LIST_NOTES, sizeof(zp_name_record));
    for (size_t i = 0; i < notes.count && i < MAX_NOTES; i++)
        ecoprof_add_warning(self->profile, "%s", ((const zp_name_record *)notes.items[i])->text);
    free((void *)notes.items);
}

/* What is wrong with a module's names, as the rest of a sentence; or NULL. */
static const char *fault_of_names(const zp_module *module) {
    uint32_t flags = module->record->flags;
    zp_binary_status status = zp_binary_describe(module->binary);
    if (flags & ZP_MODULE_VDSO) return NULL;
    if (status.state == ZP_BINARY_MISSING)
        return "is gone or unreadable, so its functions are shown as offsets";
    if (status.state == ZP_BINARY_CHANGED)
        return "has changed since it ran, so its functions are shown as offsets; run it again";
    if (status.debug_faults & ZP_DEBUG_SPLIT_MISSING)
        return "lacks a matching .dwo or .dwp file, so inlined functions are not shown; rebuild it";
    if (status.debug_faults & ZP_DEBUG_UNIT_TOO_LARGE)
        return "has a DWARF 5 unit too large for this libdwarf, so inlined functions are not "
               "shown; build with -gdwarf-4";
    if (status.debug_faults & ZP_DEBUG_DAMAGED)
        return "has debug information that cannot all be read, so lines may be missing; try "
               "-gdwarf-4 -gz=none";
    if (!(flags & (ZP_MODULE_EXECUTABLE | ZP_MODULE_PROBED))) return NULL;
    if (status.state == ZP_BINARY_STRIPPED)
        return "is stripped, so its functions are shown as offsets; build it with -g and do not "
               "strip it";
    /* Debug information may have come with a static library alone. */
    if (status.state == ZP_BINARY_SYMBOLS || (module->has_user_code && !module->has_user_lines))
        return "has no debug information; build it with -g to see lines and inlined functions";
    return NULL;
}

static void warn_of_modules(zp_conversion *self) {
    size_t fault_count = 0, unprobed_count = 0;
    const char *unprobed = NULL;
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module *module = &self->modules.items[i];
        if (!module->binary) continue;
        const char *name = zp_base_name(module->record->path), *fault = fault_of_names(module);
        if (fault && fault_count++ < MAX_MODULE_WARNINGS)
            ecoprof_add_warning(self->profile, "%s %s", name, fault);
        if (module->has_user_code && !(module->record->flags & ZP_MODULE_PROBED) &&
            !unprobed_count++)
            unprobed = name;
    }
    if (fault_count > MAX_MODULE_WARNINGS)
        ecoprof_add_warning(self->profile, "%zu more binaries lack names or lines",
                            fault_count - MAX_MODULE_WARNINGS);
    if (unprobed)
        ecoprof_add_warning(self->profile,
                            "%s%s built without probes, so only time and allocations are seen; "
                            "use `zprof cc --profile`",
                            unprobed, unprobed_count > 1 ? " and others were" : " was");
}

static void warn_of_hidden_allocator(zp_conversion *self) {
    if (!(self->recording->header.flags & ZP_RECORDING_HIDDEN_ALLOCATOR)) return;
    const uint32_t probed_executable = ZP_MODULE_EXECUTABLE | ZP_MODULE_PROBED;
    const char *unseen =
        "zprof cannot see in a binary that was not rebuilt; use `zprof cc --profile`";
    for (size_t i = 0; i < self->modules.count; i++)
        if ((self->modules.items[i].record->flags & probed_executable) == probed_executable)
            unseen = "zprof cannot see when it is called through a pointer or from a library "
                     "opened later";
    ecoprof_add_warning(self->profile, "the program has its own allocator, which %s", unseen);
}

static void warn_of_pauses(zp_conversion *self) {
    uint32_t flags = self->recording->header.flags;
    const char *effect = "are unknown, and those that only they point to may look leaked";
    if (flags & ZP_RECORDING_PAUSED && !(flags & ZP_RECORDING_PAUSED_LATER))
        ecoprof_add_warning(self->profile,
                            "recording was paused from the start and has not been resumed, so "
                            "blocks allocated are unknown; call zprof_resume, or unset ZPROF");
    else if (flags & ZP_RECORDING_STARTED_PAUSED)
        ecoprof_add_warning(self->profile,
                            "the program started paused, so blocks allocated before it was "
                            "resumed%s %s",
                            flags & ZP_RECORDING_PAUSED_LATER ? " or in a later pause" : "",
                            effect);
    else if (flags & ZP_RECORDING_PAUSED_LATER)
        ecoprof_add_warning(self->profile, "blocks allocated while recording was paused %s",
                            effect);
}

static void warn_of_run(zp_conversion *self) {
    const zp_recording_header *header = &self->recording->header;
    if (header->flags & ZP_RECORDING_FORKED)
        ecoprof_add_warning(self->profile,
                            "this is a forked child of process %u; blocks from before the fork are "
                            "not counted",
                            header->parent_pid);
    if (header->clock == ZP_CLOCK_TIMER)
        ecoprof_add_warning(self->profile, "perf events are not allowed here, so samples came only "
                                           "at the kernel's tick; see `zprof doctor`");
    if (self->recording->damage_count)
        ecoprof_add_warning(self->profile,
                            "the recording is damaged in %zu places, so totals may be too low; "
                            "check the program for stray writes",
                            self->recording->damage_count);
}

void zp_convert_warnings(zp_conversion *self) {
    pass_on_notes(self);
    warn_of_hidden_allocator(self);
    warn_of_pauses(self);
    warn_of_losses(self);
    zp_warn_of_stacks(self);
    warn_of_modules(self);
    warn_of_run(self);
}

/* Everything that makes a profile less trustworthy, each with what to do about it. Reports add two
 * of their own, from the run itself: too few samples, and a run that was cut short. */
#include <inttypes.h>
#include <stdio.h>

#include "writer/base/files.h"
#include "writer/convert/steps.h"

enum { MAX_NOTES = 100, MAX_NAMED_MODULES = 3 };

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

/* Whether it comes from a distribution's package, installed or unpacked, and so is not rebuilt. */
static bool is_packaged(const zp_module *module) {
    const char *path = module->record->path;
    return !(module->record->flags & ZP_MODULE_PROBED) &&
           (strstr(path, "/usr/bin/") || strstr(path, "/usr/sbin/") ||
            zp_starts_with(path, "/usr/lib") || zp_starts_with(path, "/bin/") ||
            zp_starts_with(path, "/sbin/"));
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
    if (status.debug_faults & ZP_DEBUG_SHARED_MISSING)
        return "lacks the shared debug file that dwz made, so some inlined functions are not "
               "shown; install all of its debug packages";
    if (status.debug_faults & ZP_DEBUG_UNIT_TOO_LARGE)
        return "has a DWARF 5 unit too large for this libdwarf, so inlined functions are not "
               "shown; build with -gdwarf-4";
    if (status.debug_faults & ZP_DEBUG_DAMAGED)
        return "has debug information that cannot all be read, so lines may be missing; try "
               "-gdwarf-4 -gz=none";
    if (!(flags & (ZP_MODULE_EXECUTABLE | ZP_MODULE_PROBED))) return NULL;
    bool lacks_lines =
        status.state != ZP_BINARY_DEBUG_INFO || (module->has_user_code && !module->has_user_lines);
    zp_language language = lacks_lines ? zp_binary_language(module->binary) : ZP_LANGUAGE_C;
    if (status.state == ZP_BINARY_STRIPPED && is_packaged(module))
        return "is stripped, so some functions are shown as offsets; install its -dbgsym or "
               "-debuginfo package, or set DEBUGINFOD_URLS, and use `zprof symbolize`";
    if (language == ZP_LANGUAGE_RUST)
        return "has no debug information; set `debug = true` and `strip = false` in Cargo's "
               "profile";
    if (language == ZP_LANGUAGE_OTHER)
        return status.state == ZP_BINARY_STRIPPED ? "is stripped, so some of its functions are "
                                                    "shown as offsets; install its debug symbols"
                                                  : NULL;
    if (status.state == ZP_BINARY_STRIPPED)
        return "is stripped, so its functions are shown as offsets; build it with -g and do not "
               "strip it, or use `zprof symbolize`";
    /* Debug information may have come with a static library alone. */
    if (lacks_lines)
        return "has no debug information; build it with -g to see lines and inlined functions";
    return NULL;
}

/* Each fault is told once, of the first binary that has it, and then names a few of the others. */
void zp_warn_of_names(zp_conversion *self) {
    size_t count = self->modules.count;
    const zp_module *modules = self->modules.items;
    const char **faults = zp_allocate(count, sizeof *faults);
    for (size_t i = 0; i < count; i++)
        if (modules[i].binary) faults[i] = fault_of_names(&modules[i]);
    zp_pool *pool = &self->recording->pool;
    for (size_t i = 0; i < count; i++) {
        if (!faults[i]) continue;
        const char *others = "";
        size_t other_count = 0;
        for (size_t later = i + 1; later < count; later++) {
            if (!faults[later] || strcmp(faults[later], faults[i]) != 0) continue;
            faults[later] = NULL;
            if (other_count++ < MAX_NAMED_MODULES)
                others = zp_pool_format(pool, "%s%s%s", others, *others ? ", " : " (likewise ",
                                        zp_base_name(modules[later].record->path));
        }
        if (other_count > MAX_NAMED_MODULES)
            others =
                zp_pool_format(pool, "%s and %zu more", others, other_count - MAX_NAMED_MODULES);
        ecoprof_add_warning(self->profile, "%s %s%s%s", zp_base_name(modules[i].record->path),
                            faults[i], others, other_count ? ")" : "");
    }
    free((void *)faults);
}

bool zp_warning_is_of_names(const char *warning, const char *path) {
    const char *name = zp_base_name(path);
    if (!zp_starts_with(warning, name)) return false;
    warning += strlen(name);
    return zp_starts_with(warning, " is ") || zp_starts_with(warning, " has ");
}

static void warn_of_missing_probes(zp_conversion *self) {
    size_t unprobed_count = 0;
    const char *unprobed = NULL;
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module *module = &self->modules.items[i];
        uint32_t flags = module->record->flags;
        if (!module->binary || flags & ZP_MODULE_PROBED) continue;
        /* `zprof cc` cannot build a program that is in another language. */
        if (flags & ZP_MODULE_EXECUTABLE && zp_binary_language(module->binary) != ZP_LANGUAGE_C)
            return;
        if (module->has_user_code && !is_packaged(module) && !unprobed_count++)
            unprobed = zp_base_name(module->record->path);
    }
    if (unprobed)
        ecoprof_add_warning(self->profile,
                            "%s%s built without probes, so only time and allocations are seen; "
                            "use `zprof cc --profile`",
                            unprobed, unprobed_count > 1 ? " and others were" : " was");
}

static void warn_of_pauses(zp_conversion *self) {
    uint32_t flags = self->recording->header.flags;
    const char *effect = "are unknown, and those that only they point to may look leaked";
    if (flags & ZP_RECORDING_LIGHT && self->profile->snapshots.count)
        ecoprof_add_warning(self->profile, "in a snapshot, blocks allocated in light mode %s",
                            effect);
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
    if (header->flags & ZP_RECORDING_ATTACHED && !(header->flags & ZP_RECORDING_NO_HEAP))
        ecoprof_add_warning(self->profile,
                            "zprof attached to a running process, so earlier blocks are unknown; "
                            "live bytes are those that were allocated since and not freed");
    if (header->clock == ZP_CLOCK_TIMER)
        ecoprof_add_warning(self->profile, "perf events are not allowed here, so samples came only "
                                           "at the kernel's tick; see `zprof doctor`");
    if (self->jit_map.refusal)
        ecoprof_add_warning(
            self->profile, "/tmp/perf-%u.map %s, so JIT code has no names; remove it and run again",
            header->pid, self->jit_map.refusal);
    if (self->recording->damage_count)
        ecoprof_add_warning(self->profile,
                            "the recording is damaged in %zu places, so totals may be too low; "
                            "check the program for stray writes",
                            self->recording->damage_count);
}

void zp_convert_warnings(zp_conversion *self) {
    pass_on_notes(self);
    zp_warn_of_unseen_allocators(self);
    warn_of_pauses(self);
    warn_of_losses(self);
    zp_warn_of_stacks(self);
    zp_warn_of_names(self);
    warn_of_missing_probes(self);
    warn_of_run(self);
}

/* Runs the steps in order, after choosing the module's target and reading the build options. */
#include "pipeline.h"

#include "aarch64/aarch64.h"
#include "steps/steps.h"
#include "x86_64/x86_64.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const zp_target *const targets[] = {&zp_x86_64_target, &zp_aarch64_target};
#define TARGET_COUNT (sizeof targets / sizeof(zp_target *))

static const struct {
    zp_stage stage;
    void (*run)(zp_unit *unit);
} steps[] = {
    {ZP_STAGE_EARLY, zp_api_connect},
    {ZP_STAGE_EARLY, zp_system_folders_note},
    {ZP_STAGE_EARLY, zp_debug_names_complete},
    {ZP_STAGE_EARLY, zp_source_digests_list},
    {ZP_STAGE_EARLY, zp_compile_command_note},
    {ZP_STAGE_EARLY, zp_allocations_keep_apart},
    {ZP_STAGE_EARLY, zp_types_list_sites},
    {ZP_STAGE_EARLY, zp_copy_proofs_list},
    {ZP_STAGE_EARLY, zp_bytewise_copies_label},
    {ZP_STAGE_EARLY, zp_constructor_copies_probe},
    {ZP_STAGE_EARLY, zp_moves_tag},
    {ZP_STAGE_EARLY, zp_calls_probe},

    {ZP_STAGE_LATE, zp_calls_probe_resumptions},
    {ZP_STAGE_LATE, zp_calls_tune},
    {ZP_STAGE_LATE, zp_frames_make_walkable},
    {ZP_STAGE_LATE, zp_frames_mark},
    {ZP_STAGE_LATE, zp_allocations_probe},
    {ZP_STAGE_LATE, zp_bytewise_copies_probe},
    {ZP_STAGE_LATE, zp_startup_add},
};

/* Named metadata that stays in the module, so that a linker which loads the plugin adds nothing. */
static const char *const stage_marks[] = {"zprof.early", "zprof.late"};

static bool has_been_through(LLVMModuleRef module, zp_stage stage) {
    return LLVMGetNamedMetadataNumOperands(module, stage_marks[stage]) > 0;
}

static void mark_stage(const zp_unit *unit, zp_stage stage) {
    LLVMMetadataRef empty = LLVMMDNodeInContext2(unit->context, NULL, 0);
    LLVMAddNamedMetadataOperand(unit->module, stage_marks[stage],
                                LLVMMetadataAsValue(unit->context, empty));
}

static bool choose_target(zp_unit *unit, const char *triple) {
    if (!strstr(triple, "linux") || strstr(triple, "android") || strstr(triple, "musl"))
        return false;
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        if (!targets[i]->accepts(triple)) continue;
        unit->target = targets[i];
        return true;
    }
    return false;
}

static const char *tools_for_foreign_target(const char *triple) {
    if (strstr(triple, "wasm")) return "the profiler in Chrome DevTools or Firefox";
    if (strstr(triple, "windows"))
        return "Visual Studio's profiler or Windows Performance Analyzer";
    if (strstr(triple, "apple")) return "Instruments";
    if (strstr(triple, "android")) return "simpleperf or Perfetto";
    if (!strstr(triple, "linux")) return "that system's own profiler, such as DTrace";
    return "perf or heaptrack";
}

static void refuse_target(zp_unit *unit, const char *triple) {
    char names[128];
    for (size_t i = 0, used = 0; i < TARGET_COUNT; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? " or " : "",
                                 targets[i]->name);
    zp_unit_fail(unit, "cannot profile for %s, only for %s Linux with glibc; use %s there", triple,
                 names, tools_for_foreign_target(triple));
}

static bool prepare(zp_unit *unit) {
    const char *triple = LLVMGetTarget(unit->module);
    if (!choose_target(unit, triple)) {
        refuse_target(unit, triple);
        return false;
    }
    char problem[512];
    if (zp_options_parse(&unit->options, getenv("ZPROF_FLAGS"), problem, sizeof problem))
        return true;
    zp_unit_fail(unit, "ZPROF_FLAGS: %s", problem);
    return false;
}

void zp_pipeline_run(LLVMModuleRef module, zp_stage stage) {
    if (has_been_through(module, stage)) return;
    if (stage == ZP_STAGE_LATE && !has_been_through(module, ZP_STAGE_EARLY)) return;

    zp_unit unit;
    zp_unit_open(&unit, module);
    if (prepare(&unit)) {
        mark_stage(&unit, stage);
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
            if (steps[i].stage == stage) steps[i].run(&unit);
    }
    zp_unit_close(&unit);
}

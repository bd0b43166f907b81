/* Call probes: which functions get them, and what each is called in the profile. They go in before
 * the optimizer, so a function that is inlined is still counted.
 *
 * A coroutine is split by the optimizer. The part that starts it keeps the early probes, and the
 * parts that resume it get late ones, which enter it without counting a call. */
#include "steps/steps.h"

#include "call_sites.h"
#include "ir/build_notes.h"
#include "source/source.h"
#include "whole_probes.h"

#include <stdlib.h>
#include <string.h>

#define COROUTINE_SETTING "zprof-coroutine"

static uint64_t hash_function(LLVMValueRef function, const zp_source_function *source) {
    uint64_t hash = zp_ir_hash_text(0, source->symbol);
    /* Modules may spell a header's path differently, so it counts only where it has to. */
    if (LLVMGetLinkage(function) == LLVMInternalLinkage) hash = zp_ir_hash_text(hash, source->file);
    const char *slash = strrchr(source->file, '/');
    if (source->line) hash = zp_ir_hash_text(hash, slash ? slash + 1 : source->file);
    return hash + source->line;
}

/* Of several taps that match, the last decides. */
static uint16_t span_flags(const zp_unit *unit, const zp_source_function *source) {
    const zp_options *options = &unit->options;
    for (size_t i = options->taps.count; i--;)
        if (zp_source_matches(source, options->taps.items[i]))
            return ZP_CALL_FUNCTION_SPAN | options->tap_categories[i]
                                               << ZP_CALL_FUNCTION_CATEGORY_SHIFT;
    return 0;
}

/* Returns the function's own position, or NULL if memory ran out. */
static LLVMValueRef probe_function(zp_unit *unit, LLVMValueRef function,
                                   const zp_source_function *source, uint64_t id, uint8_t weight,
                                   uint64_t slot) {
    const char *file = source->line ? source->file : "";
    char *short_name = zp_source_short_name(source);
    const char *name = short_name ? short_name : "";
    size_t text_bytes = strlen(source->symbol) + 1 + strlen(file) + 1 + strlen(name) + 1;
    zp_call_function *description = malloc(sizeof *description + text_bytes);
    if (!description) {
        free(short_name);
        zp_unit_fail(unit, "out of memory");
        return NULL;
    }
    *description = (zp_call_function){id, source->line, (uint8_t)(slot % ZP_CALL_SLOTS), weight,
                                      span_flags(unit, source)};
    if (source->is_system) description->flags |= ZP_CALL_FUNCTION_SYSTEM;
    if (strcmp(source->symbol, "main") == 0) description->flags |= ZP_CALL_FUNCTION_MAIN;
    stpcpy(stpcpy(stpcpy(description->text, source->symbol) + 1, file) + 1, name);
    free(short_name);
    LLVMValueRef own = zp_probe_entry_and_exits(unit, function, description, text_bytes);
    free(description);
    return own;
}

typedef struct {
    bool only[ZP_OPTION_VALUE_LIMIT], skip[ZP_OPTION_VALUE_LIMIT], taps[ZP_OPTION_VALUE_LIMIT];
} glob_matches;

static bool match_globs(const zp_option_values *globs, const zp_source_function *source,
                        bool *matched) {
    bool any = false;
    for (size_t i = 0; i < globs->count; i++)
        if (zp_source_matches(source, globs->items[i])) any = matched[i] = true;
    return any;
}

static bool is_chosen(const zp_unit *unit, LLVMValueRef function, const zp_source_function *source,
                      glob_matches *matches) {
    const zp_options *options = &unit->options;
    if ((source->is_system && !options->stdlib) || zp_source_is_glue(unit, function)) return false;
    bool wanted = match_globs(&options->only, source, matches->only) || !options->only.count;
    bool skipped = match_globs(&options->skip, source, matches->skip);
    bool is_tapped = match_globs(&options->taps, source, matches->taps);
    /* That attribute is ZPROF_SKIP. */
    return (is_tapped || (options->calls && wanted && !skipped)) &&
           !zp_ir_has_setting(function, "function-instrument", "xray-never");
}

static bool is_coroutine(LLVMValueRef function) {
    ZP_EACH_INSTRUCTION(instruction, LLVMGetEntryBasicBlock(function)) {
        LLVMValueRef callee = zp_ir_callee(instruction);
        if (callee && zp_ir_name_starts(callee, "llvm.coro.id")) return true;
    }
    return false;
}

/* A part that resumes a coroutine must still be a function when the late stage comes to probe it.
 */
static void keep_resumptions_whole(zp_unit *unit, const char *intrinsic) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, intrinsic);
    for (LLVMUseRef use = function ? LLVMGetFirstUse(function) : NULL; use;
         use = LLVMGetNextUse(use))
        zp_ir_add_attribute(unit, LLVMGetUser(use), "noinline");
}

static void note_globs(zp_unit *unit, const char *option, const zp_option_values *globs,
                       const bool *matched) {
    for (size_t i = 0; i < globs->count; i++)
        zp_build_note_glob(unit, option, globs->items[i], matched[i]);
}

static void probe_chosen(zp_unit *unit, LLVMValueRef function, const zp_source_function *source,
                         uint64_t slot) {
    uint64_t id = hash_function(function, source);
    LLVMValueRef own = probe_function(unit, function, source, id, 1, slot);
    if (!own) return;
    if (is_coroutine(function)) {
        /* The parts inherit it. */
        zp_ir_add_number_setting(unit, function, COROUTINE_SETTING, id);
        zp_probe_coroutine_comebacks(unit, function);
    } else {
        zp_probe_comebacks(unit, function, own);
    }
}

static bool wants_probes(const zp_unit *unit) {
    return unit->options.calls || unit->options.taps.count;
}

void zp_calls_probe(zp_unit *unit) {
    if (!zp_ir_probeable_from(LLVMGetFirstFunction(unit->module))) return;
    if (unit->options.calls)
        zp_build_note_add(unit, ZP_NOTE_CALLS, "", "");
    else
        zp_build_note_add(unit, ZP_NOTE_NO_CALLS, "", zp_unit_source_file(unit));
    if (!wants_probes(unit)) return;
    zp_add_call_stubs(unit);
    glob_matches matches = {0};
    /* Neighbours in the source are the likeliest to share a caller, so they get different slots. */
    uint64_t next_slot = zp_ir_hash_text(0, zp_unit_source_file(unit));
    ZP_EACH_FUNCTION(function, unit) {
        zp_source_function source;
        zp_source_describe(unit, function, &source);
        if (is_chosen(unit, function, &source, &matches))
            probe_chosen(unit, function, &source, next_slot++);
        else if (is_coroutine(function))
            zp_probe_coroutine_comebacks(unit, function);
        else if (!zp_ir_name_starts(function, "__clang_"))
            zp_probe_bystander(unit, function);
    }
    keep_resumptions_whole(unit, "llvm.coro.resume");
    keep_resumptions_whole(unit, "llvm.coro.destroy");
    if (unit->options.taps.count) zp_build_note_add(unit, ZP_NOTE_SPAN_PROBES, "", "");
    note_globs(unit, "--tap", &unit->options.taps, matches.taps);
    note_globs(unit, "--profile-only", &unit->options.only, matches.only);
    note_globs(unit, "--profile-skip", &unit->options.skip, matches.skip);
}

/* The length of the coroutine's symbol, if `symbol` is that of a part which resumes it; or 0. */
static size_t coroutine_symbol_length(const char *symbol) {
    const char *dot = strrchr(symbol, '.');
    bool resumes = dot && (strcmp(dot, ".resume") == 0 || strcmp(dot, ".destroy") == 0 ||
                           strcmp(dot, ".cleanup") == 0);
    return resumes ? (size_t)(dot - symbol) : 0;
}

void zp_calls_probe_resumptions(zp_unit *unit) {
    if (!wants_probes(unit)) return;
    ZP_EACH_FUNCTION(function, unit) {
        size_t length = coroutine_symbol_length(zp_ir_name(function));
        uint64_t id = length ? zp_ir_number_setting(function, COROUTINE_SETTING) : 0;
        char *symbol = id ? strndup(zp_ir_name(function), length) : NULL;
        if (!symbol) continue;
        zp_source_function source;
        zp_source_describe(unit, function, &source);
        source.symbol = symbol;
        probe_function(unit, function, &source, id, 0, id);
        free(symbol);
    }
}

/* Puts the bootstrap (bootstrap/bootstrap.h) into the module, with the links that it needs and the
 * entries that run it. Any module may be the only profiled one of its binary, so each carries a
 * copy, and the linker keeps one. */
#include "steps.h"

#include "bootstrap/bootstrap.h"
#include "host/host.h"
#include "target/target.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static LLVMTypeRef procedure_type(const zp_unit *unit) {
    return LLVMFunctionType(unit->nothing, NULL, 0, false);
}

static LLVMValueRef weak_function(zp_unit *unit, const char *name) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (!function) {
        function = LLVMAddFunction(unit->module, name, procedure_type(unit));
        LLVMSetLinkage(function, LLVMExternalWeakLinkage);
    }
    return function;
}

/* The agent beside the plugin is for the compiler's own processor. Another's is in a subfolder. */
static void find_agent(const zp_target *target, char path[PATH_MAX]) {
    char name[64] = ZP_AGENT_FILE;
    if (strcmp(target->multiarch, ZP_HOST_MULTIARCH) != 0)
        snprintf(name, sizeof name, "%s/" ZP_AGENT_FILE, target->multiarch);
    zp_host_sibling_path(name, path);
}

static void add_links(zp_unit *unit) {
    char agent_path[PATH_MAX];
    find_agent(unit->target, agent_path);
    LLVMValueRef fields[] = {
        zp_ir_table(unit),
        zp_ir_binary_variable(unit, ZP_SYMBOL_PREFIX "started", sizeof(uint64_t)),
        zp_ir_string(unit, agent_path),
        weak_function(unit, ZP_ATTACH_SYMBOL),
        weak_function(unit, "dlsym"),
        weak_function(unit, "dlerror"),
        weak_function(unit, "getauxval"),
        weak_function(unit, "dl_iterate_phdr"),
    };
    static_assert(sizeof fields == sizeof(zp_bootstrap_links), "one pointer for each field");
    LLVMValueRef value =
        LLVMConstStructInContext(unit->context, fields, sizeof fields / sizeof(void *), false);
    LLVMValueRef links = LLVMAddGlobal(unit->module, LLVMTypeOf(value), ZP_BOOTSTRAP_LINKS_SYMBOL);
    LLVMSetInitializer(links, value);
    zp_ir_share_in_binary(unit, links);
    zp_llvm_keep(unit->module, links);
}

/* Returns the bootstrap as assembly, which the caller frees, or NULL. */
static char *write_bootstrap(const zp_target_bootstrap *code) {
    char *assembly = NULL;
    size_t length;
    FILE *out = open_memstream(&assembly, &length);
    if (!out) return NULL;
    /* The ? puts the note in the function's own comdat. */
    fprintf(out,
            ".pushsection .note.zprof, \"a?\", @note\n"
            ".balign 4\n"
            "1: .long %zu, 0, %d\n"
            ".asciz \"" ZP_NOTE_NAME "\"\n"
            ".balign 4\n"
            ".popsection\n"
            "%s"
            ".balign 16\n"
            ".ascii \"",
            sizeof ZP_NOTE_NAME, ZP_NOTE_PROFILED, code->prologue);
    for (const unsigned char *byte = code->image; byte != code->image_end; byte++)
        fprintf(out, "\\%03o", *byte);
    fputc('"', out);
    fclose(out);
    return assembly;
}

static bool has_flag(const zp_unit *unit, const char *flag) {
    return LLVMGetModuleFlag(unit->module, flag, strlen(flag)) != NULL;
}

/* Only an executable may have a .preinit_array, and -fPIC code could go into a library. */
static bool is_surely_in_executable(const zp_unit *unit) {
    LLVMValueRef entry = LLVMGetNamedFunction(unit->module, "main");
    return entry && !LLVMIsDeclaration(entry) &&
           (has_flag(unit, "PIE Level") || !has_flag(unit, "PIC Level"));
}

/* Runs it before any library's constructor, which a relaunch would otherwise repeat. */
static void run_before_libraries(zp_unit *unit, LLVMValueRef bootstrap) {
    LLVMValueRef entry =
        LLVMAddGlobal(unit->module, LLVMTypeOf(bootstrap), ZP_SYMBOL_PREFIX "preinit");
    LLVMSetInitializer(entry, bootstrap);
    LLVMSetLinkage(entry, LLVMInternalLinkage);
    LLVMSetSection(entry, ".preinit_array");
    LLVMSetAlignment(entry, 8);
    zp_llvm_keep(unit->module, entry);
}

void zp_startup_add(zp_unit *unit) {
    if (!zp_ir_probeable_from(LLVMGetFirstFunction(unit->module))) return;
    char *assembly = write_bootstrap(&unit->target->bootstrap);
    if (!assembly) {
        zp_unit_fail(unit, "out of memory");
        return;
    }
    add_links(unit);
    LLVMValueRef bootstrap =
        zp_ir_assembly_function(unit, ZP_SYMBOL_PREFIX "bootstrap", procedure_type(unit), assembly);
    free(assembly);
    zp_llvm_add_constructor(unit->module, bootstrap, 1);
    if (is_surely_in_executable(unit)) run_before_libraries(unit, bootstrap);
}

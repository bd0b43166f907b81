/* Reads a function's origin from its debug information, or failing that from its symbol. */
#include "source.h"

#include "abi/type_sites.h"
#include "symbols.h"
#include "system_headers.h"
#include "target/target.h"

#include <fnmatch.h>
#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0) return true;
    return false;
}

/* Whether it is in namespace std, or has a name that is reserved to the implementation. */
static bool has_library_symbol(const char *symbol) {
    static const char *const scopes[] = {"St", "Sa", "Sb", "Ss",         "Si",
                                         "So", "Sd", "nw", "9__gnu_cxx", NULL};
    if (strncmp(symbol, "_Z", 2) != 0) return strncmp(symbol, "__", 2) == 0;
    return starts_with_any(symbol + 2 + strspn(symbol + 2, "ZNKVRO"), scopes);
}

void zp_source_file_name(LLVMMetadataRef file, char path[PATH_MAX]) {
    unsigned name_length = 0, folder_length = 0;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
    if (!name_length) name = "";
    if (name[0] == '/' || !folder_length)
        snprintf(path, PATH_MAX, "%.*s", (int)name_length, name);
    else
        snprintf(path, PATH_MAX, "%.*s/%.*s", (int)folder_length, folder, (int)name_length, name);
}

void zp_source_describe(const zp_unit *unit, LLVMValueRef function, zp_source_function *source) {
    source->symbol = zp_ir_name(function);
    if (source->symbol[0] == '\1') source->symbol++; /* named by an asm label */
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    LLVMMetadataRef file = subprogram ? LLVMDIScopeGetFile(subprogram) : NULL;
    if (file) {
        zp_source_file_name(file, source->file);
        source->line = LLVMDISubprogramGetLine(subprogram);
        source->is_system = zp_is_system_header(source->file);
    } else {
        snprintf(source->file, sizeof source->file, "%s", zp_unit_source_file(unit));
        source->line = 0;
        source->is_system = has_library_symbol(source->symbol) ||
                            LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage;
    }
}

uint64_t zp_source_site_key(LLVMValueRef function, LLVMMetadataRef location) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    unsigned length = 0;
    const char *file_name = file ? LLVMDIFileGetFilename(file, &length) : NULL;
    return zp_type_site_key(zp_llvm_debug_node(LLVMGetSubprogram(function)).name,
                            length ? file_name : "", LLVMDILocationGetLine(location),
                            LLVMDILocationGetColumn(location));
}

/* The symbols of one constructor or destructor differ only in the digit after the C or D. */
static bool are_variants(const char *one, const char *other) {
    size_t at = 0;
    while (one[at] && one[at] == other[at]) at++;
    return at > 0 && (one[at - 1] == 'C' || one[at - 1] == 'D') && one[at] && other[at] &&
           strchr("01", one[at]) && strchr("12", other[at]) &&
           strcmp(one + at + 1, other + at + 1) == 0;
}

static bool calls_own_variant(LLVMValueRef function) {
    if (!zp_ir_name_starts(function, "_ZN") && !zp_ir_name_starts(function, "_ZZ")) return false;
    if (LLVMGetUnnamedAddress(function) != LLVMGlobalUnnamedAddr) return false;
    ZP_EACH_BLOCK(block, function) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            LLVMValueRef callee = zp_ir_callee(instruction);
            if (callee && are_variants(zp_ir_name(function), zp_ir_name(callee))) return true;
        }
    }
    return false;
}

static bool has_debug_information(const zp_unit *unit) {
    return LLVMGetNamedMetadataNumOperands(unit->module, "llvm.dbg.cu") > 0;
}

bool zp_source_is_glue(const zp_unit *unit, LLVMValueRef function) {
    static const char *const prefixes[] = {"_ZT",        "__cxx_global_", "_GLOBAL__", "__clang_",
                                           "__tls_init", "__dtor_",       ".omp",      NULL};
    const char *symbol = zp_ir_name(function);
    if (starts_with_any(symbol, prefixes) || strstr(symbol, "__await_suspend_wrapper")) return true;
    /* The compiler's intrinsics are marked nodebug or, without -g, known by name. */
    bool is_intrinsic = has_debug_information(unit)
                            ? !LLVMGetSubprogram(function)
                            : zp_ir_has_attribute(function, "alwaysinline") &&
                                  unit->target->names_intrinsic(symbol);
    return is_intrinsic || calls_own_variant(function);
}

static bool matches_file(const char *path, const char *glob) {
    for (const char *part = path; part; part = strchr(part, '/')) {
        if (fnmatch(glob, part, 0) == 0) return true;
        if (*part == '/') part++;
        if (fnmatch(glob, part, 0) == 0) return true;
    }
    return false;
}

/* Tries the glob on name[..end), from the start and from after each outermost "::" or space. */
static bool matches_tail(char *name, char *end, const char *glob) {
    char last = *end;
    *end = '\0';
    bool found = fnmatch(glob, name, 0) == 0;
    int depth = 0;
    for (const char *at = name; *at && !found; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 && (*at == ' ' || *at == ':')) found = fnmatch(glob, at + 1, 0) == 0;
    }
    *end = last;
    return found;
}

/* Returns the `open` that pairs with the `close` at `at`, or NULL. */
static char *find_opening(const char *start, char *at, char open, char close) {
    for (int depth = 0; at >= start; at--) {
        depth += (*at == close) - (*at == open);
        if (depth == 0) return at;
    }
    return NULL;
}

/* Lets "Stack::push" name Stack<int>::push. */
static void drop_template_arguments(char *name) {
    char *to = name;
    int depth = 0;
    for (const char *from = name; *from; from++) {
        if (depth == 0 && strncmp(from, "operator", strlen("operator")) == 0) {
            memmove(to, from, strlen(from) + 1);
            return;
        }
        depth += *from == '<';
        if (depth == 0) *to++ = *from;
        depth -= *from == '>' && depth > 0;
    }
    *to = '\0';
}

/* Returns the name's new end. */
static char *drop_parameters(char *name) {
    char *end = name + strlen(name);
    char *last = strrchr(name, ')');
    char *parameters = last ? find_opening(name, last, '(', ')') : NULL;
    if (parameters) end = parameters;
    *end = '\0';
    char *tag = strstr(name, "[abi:");
    if (tag && strchr(tag, ']') == end - 1) *(end = tag) = '\0';
    return end;
}

char *zp_source_short_name(const zp_source_function *source) {
    char *name = strncmp(source->symbol, "_Z", 2) == 0 ? zp_symbol_readable(source->symbol) : NULL;
    if (!name) return NULL;
    drop_parameters(name);
    drop_template_arguments(name);
    /* A template's starts with its return type. */
    const char *start = name, *end = strstr(name, "operator");
    int depth = 0;
    for (const char *at = name; *at && at != end; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0 && *at == ' ' && at[-1] != ')') start = at + 1;
    }
    return memmove(name, start, strlen(start) + 1);
}

static bool matches_name(char *name, const char *glob) {
    if (strchr(glob, '(') && matches_tail(name, name + strlen(name), glob)) return true;
    if (matches_tail(name, drop_parameters(name), glob)) return true;
    drop_template_arguments(name);
    return matches_tail(name, name + strlen(name), glob);
}

bool zp_source_matches(const zp_source_function *source, const char *glob) {
    /* Only a glob that looks like a path is tried on the file, or "*parse*" would take in all of
     * a project that lives in ~/parser. */
    if (strpbrk(glob, "/.") && matches_file(source->file, glob)) return true;
    bool is_mangled = strncmp(source->symbol, "_Z", 2) == 0;
    if (!is_mangled || strncmp(glob, "_Z", 2) == 0) return fnmatch(glob, source->symbol, 0) == 0;
    char *name = zp_symbol_readable(source->symbol);
    bool found = name && matches_name(name, glob);
    free(name);
    return found;
}

/* Helpers over LLVM's C API that more than one kind of probe needs. */
#include "ir.h"

#include "abi/probes.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

void zp_unit_open(zp_unit *unit, LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    *unit = (zp_unit){
        .module = module,
        .context = context,
        .builder = LLVMCreateBuilderInContext(context),
        .nothing = LLVMVoidTypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerType(LLVMInt8TypeInContext(context), 0),
    };
}

void zp_unit_close(zp_unit *unit) {
    LLVMDisposeBuilder(unit->builder);
    zp_options_release(&unit->options);
}

void zp_unit_fail(zp_unit *unit, const char *format, ...) {
    char message[1024] = "zprof: ";
    size_t used = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    zp_llvm_report_error(unit->module, message);
}

bool zp_unit_awaits_lto(const zp_unit *unit) {
    /* Clang sets this flag, to 0 or 1, for both kinds of LTO and for nothing else. */
    static const char flag[] = "EnableSplitLTOUnit";
    return LLVMGetModuleFlag(unit->module, flag, strlen(flag)) != NULL;
}

bool zp_unit_is_cxx(const zp_unit *unit) {
    for (LLVMValueRef each = LLVMGetFirstFunction(unit->module); each;
         each = LLVMGetNextFunction(each))
        if (zp_ir_name_starts(each, "_Z")) return true;
    return false;
}

const char *zp_unit_source_file(const zp_unit *unit) {
    size_t length;
    return LLVMGetSourceFileName(unit->module, &length);
}

/* FNV-1a. */
uint64_t zp_ir_hash_text(uint64_t hash, const char *text) {
    hash ^= UINT64_C(0xcbf29ce484222325);
    for (; *text; text++) hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

LLVMValueRef zp_ir_probeable_from(LLVMValueRef function) {
    while (function && (LLVMIsDeclaration(function) || zp_ir_has_attribute(function, "naked") ||
                        zp_ir_name_starts(function, ZP_SYMBOL_PREFIX)))
        function = LLVMGetNextFunction(function);
    return function;
}

const char *zp_ir_name(LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool zp_ir_name_starts(LLVMValueRef value, const char *prefix) {
    return strncmp(zp_ir_name(value), prefix, strlen(prefix)) == 0;
}

bool zp_ir_is_call(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
}

LLVMValueRef zp_ir_without_casts(LLVMValueRef value) {
    while (LLVMIsABitCastInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMBitCast))
        value = LLVMGetOperand(value, 0);
    return value;
}

LLVMValueRef zp_ir_callee(LLVMValueRef instruction) {
    if (!zp_ir_is_call(instruction)) return NULL;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    while (LLVMIsAConstantExpr(callee) && LLVMGetConstOpcode(callee) == LLVMBitCast)
        callee = LLVMGetOperand(callee, 0);
    return LLVMIsAFunction(callee) || LLVMIsAGlobalAlias(callee) ? callee : NULL;
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool zp_ir_has_attribute(LLVMValueRef function_or_call, const char *name) {
    unsigned kind = attribute_kind(name);
    if (!kind) return false;
    if (LLVMIsAFunction(function_or_call))
        return LLVMGetEnumAttributeAtIndex(function_or_call, WHOLE_FUNCTION, kind) != NULL;
    return LLVMGetCallSiteEnumAttribute(function_or_call, WHOLE_FUNCTION, kind) != NULL;
}

static void add_attribute(zp_unit *unit, LLVMValueRef function_or_call, const char *name,
                          uint64_t value) {
    LLVMAttributeRef attribute =
        LLVMCreateEnumAttribute(unit->context, attribute_kind(name), value);
    if (LLVMIsAFunction(function_or_call))
        LLVMAddAttributeAtIndex(function_or_call, WHOLE_FUNCTION, attribute);
    else
        LLVMAddCallSiteAttribute(function_or_call, WHOLE_FUNCTION, attribute);
}

void zp_ir_add_attribute(zp_unit *unit, LLVMValueRef function_or_call, const char *name) {
    add_attribute(unit, function_or_call, name, 0);
}

bool zp_ir_has_setting(LLVMValueRef function, const char *key, const char *value) {
    LLVMAttributeRef setting =
        LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, key, (unsigned)strlen(key));
    if (!setting) return false;
    unsigned length;
    const char *actual = LLVMGetStringAttributeValue(setting, &length);
    return length == strlen(value) && (!length || memcmp(actual, value, length) == 0);
}

void zp_ir_add_setting(zp_unit *unit, LLVMValueRef function, const char *key, const char *value) {
    LLVMAddAttributeAtIndex(function, WHOLE_FUNCTION,
                            LLVMCreateStringAttribute(unit->context, key, (unsigned)strlen(key),
                                                      value, (unsigned)strlen(value)));
}

uint64_t zp_ir_number_setting(LLVMValueRef function, const char *key) {
    LLVMAttributeRef setting =
        LLVMGetStringAttributeAtIndex(function, WHOLE_FUNCTION, key, (unsigned)strlen(key));
    unsigned length;
    return setting ? strtoull(LLVMGetStringAttributeValue(setting, &length), NULL, 10) : 0;
}

void zp_ir_add_number_setting(zp_unit *unit, LLVMValueRef function, const char *key,
                              uint64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    zp_ir_add_setting(unit, function, key, digits);
}

void zp_ir_make_unobservable(zp_unit *unit, LLVMValueRef function_or_call) {
    /* From LLVM 16 effects are a number with two bits for each kind of memory. */
    enum { INACCESSIBLE_MEMORY_READ_WRITE = 3 << 2 };
    if (LLVM_VERSION_MAJOR >= 16)
        add_attribute(unit, function_or_call, "memory", INACCESSIBLE_MEMORY_READ_WRITE);
    else
        zp_ir_add_attribute(unit, function_or_call, "inaccessiblememonly");
    zp_ir_add_attribute(unit, function_or_call, "nounwind");
    zp_ir_add_attribute(unit, function_or_call, "willreturn");
}

void zp_ir_add_unwind_table(zp_unit *unit, LLVMValueRef function) {
    /* From LLVM 15 the attribute has a value, and 2 is asynchronous. */
    add_attribute(unit, function, "uwtable", LLVM_VERSION_MAJOR >= 15 ? 2 : 0);
}

void zp_ir_write_bytes(FILE *assembly, const void *bytes, size_t size_bytes) {
    fputs(".ascii \"", assembly);
    for (const unsigned char *at = bytes; size_bytes--; at++) {
        if (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
            fputc(*at, assembly);
        else
            fprintf(assembly, "\\%03o", *at);
    }
    fputs("\"\n", assembly);
}

bool zp_section_open(zp_section *section, const char *name) {
    *section = (zp_section){0};
    section->assembly = open_memstream(&section->text, &section->length);
    if (!section->assembly) return false;
    section->empty_length = fprintf(section->assembly, ".pushsection %s,\"\",@progbits\n", name);
    return true;
}

void zp_section_close(zp_section *section, zp_unit *unit) {
    bool has_contents = ftell(section->assembly) > section->empty_length;
    fputs(".popsection\n", section->assembly);
    if (fclose(section->assembly) == 0 && has_contents)
        LLVMAppendModuleInlineAsm(unit->module, section->text, section->length);
    free(section->text);
}

void zp_ir_share_in_binary(zp_unit *unit, LLVMValueRef global) {
    LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    LLVMSetComdat(global, LLVMGetOrInsertComdat(unit->module, zp_ir_name(global)));
}

LLVMValueRef zp_ir_binary_variable(zp_unit *unit, const char *name, size_t size_bytes) {
    LLVMValueRef variable = LLVMGetNamedGlobal(unit->module, name);
    if (variable) return variable;
    LLVMTypeRef type = LLVMArrayType(unit->i8, (unsigned)size_bytes);
    variable = LLVMAddGlobal(unit->module, type, name);
    LLVMSetInitializer(variable, LLVMConstNull(type));
    LLVMSetAlignment(variable, 8);
    zp_ir_share_in_binary(unit, variable);
    /* The agent writes it, so the optimizer must not reason from its initial value. */
    LLVMSetLinkage(variable, LLVMWeakAnyLinkage);
    zp_llvm_keep(unit->module, variable);
    return variable;
}

LLVMValueRef zp_ir_table(zp_unit *unit) {
    return zp_ir_binary_variable(unit, ZP_TABLE_SYMBOL, sizeof(zp_probe_table));
}

LLVMValueRef zp_ir_constant(zp_unit *unit, const void *bytes, size_t size_bytes,
                            unsigned alignment) {
    LLVMValueRef value = LLVMConstStringInContext(unit->context, bytes, (unsigned)size_bytes, true);
    LLVMValueRef global =
        LLVMAddGlobal(unit->module, LLVMTypeOf(value), ZP_SYMBOL_PREFIX "constant");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    LLVMSetAlignment(global, alignment);
    return LLVMConstPointerCast(global, unit->pointer);
}

LLVMValueRef zp_ir_string(zp_unit *unit, const char *text) {
    return zp_ir_constant(unit, text, strlen(text) + 1, 1);
}

LLVMValueRef zp_ir_assembly_function(zp_unit *unit, const char *name, LLVMTypeRef type,
                                     const char *assembly) {
    LLVMValueRef function = LLVMAddFunction(unit->module, name, type);
    zp_ir_share_in_binary(unit, function);
    /* Not ODR, or the optimizer would conclude from the body that the function never returns. */
    LLVMSetLinkage(function, LLVMLinkOnceAnyLinkage);
    zp_ir_add_attribute(unit, function, "naked");
    zp_ir_add_attribute(unit, function, "noinline");
    zp_ir_add_attribute(unit, function, "disable_sanitizer_instrumentation");
    zp_ir_add_attribute(unit, function, "nosanitize_coverage");
    zp_ir_add_unwind_table(unit, function);
    zp_llvm_keep(unit->module, function);

    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    LLVMTypeRef body_type = LLVMFunctionType(unit->nothing, NULL, 0, false);
    LLVMValueRef body = LLVMGetInlineAsm(body_type, (char *)assembly, strlen(assembly), "", 0, true,
                                         false, LLVMInlineAsmDialectATT, false);
    LLVMBuildCall2(unit->builder, body_type, body, NULL, 0, "");
    LLVMBuildUnreachable(unit->builder);
    return function;
}

LLVMValueRef zp_ir_build_probe(zp_unit *unit, LLVMTypeRef result, const char *assembly,
                               const char *constraints, LLVMValueRef *arguments, unsigned count,
                               bool makes_calls) {
    LLVMTypeRef parameters[ZP_PROBE_ARGUMENT_LIMIT];
    for (unsigned i = 0; i < count; i++) parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    /* LLVM takes a request for an aligned stack to mean that the code makes calls. */
    LLVMValueRef code =
        LLVMGetInlineAsm(type, (char *)assembly, strlen(assembly), (char *)constraints,
                         strlen(constraints), true, makes_calls, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(unit->builder, type, code, arguments, count, "");
    zp_ir_make_unobservable(unit, call);
    return call;
}

void zp_ir_build_before(zp_unit *unit, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(unit->builder, instruction);
    LLVMSetCurrentDebugLocation2(unit->builder, LLVMInstructionGetDebugLoc(instruction));
}

/* Counts bytewise copies: each memcpy, memmove and large struct argument that the optimizer left.
 *
 * The probes go in after the optimizer and leave the copy itself alone, so a short one still
 * becomes a few instructions. By then a pointer can no longer be traced to its variable. So an
 * earlier step finds each copy's type and attaches it to the call as metadata, called its label. */
#include "steps/steps.h"

#include "abi/copies.h"
#include "copy_code.h"
#include "moves.h"
#include "source/class_names.h"
#include "source/debug_types.h"

#include <llvm-c/Target.h>
#include <stdio.h>
#include <string.h>

#define TYPE_LABEL "zprof.copies"

/* Each takes its length third. */
static bool copies_memory(LLVMValueRef callee) {
    static const char *const names[] = {"memcpy",       "memmove",       "mempcpy",      "bcopy",
                                        "__memcpy_chk", "__memmove_chk", "__mempcpy_chk"};
    if (zp_ir_name_starts(callee, "llvm."))
        return zp_ir_name_starts(callee, "llvm.memcpy.") ||
               zp_ir_name_starts(callee, "llvm.memmove.");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(zp_ir_name(callee), names[i]) == 0) return true;
    return false;
}

/* The length of the copy that `instruction` makes, or NULL if it makes none that counts. */
static LLVMValueRef counted_length(LLVMValueRef instruction) {
    LLVMValueRef callee = zp_ir_callee(instruction);
    if (!callee || !copies_memory(callee) || LLVMGetNumArgOperands(instruction) < 3) return NULL;
    if (LLVMGetCallSiteStringAttribute(instruction, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                       ZP_COUNTED_COPY, strlen(ZP_COUNTED_COPY)))
        return NULL;
    LLVMValueRef length = LLVMGetOperand(instruction, 2);
    LLVMTypeRef type = LLVMTypeOf(length);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) > 64) return NULL;
    bool is_short =
        LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) < ZP_COPY_SMALLEST_BYTES;
    return is_short ? NULL : length;
}

static uint64_t bytes_if_constant(LLVMValueRef length) {
    return LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : 0;
}

static unsigned label_kind(const zp_unit *unit) {
    return LLVMGetMDKindIDInContext(unit->context, TYPE_LABEL, strlen(TYPE_LABEL));
}

/* Of the two sides, the one with the larger objects says more: the other may be a byte buffer. */
static void label_copy(zp_classes *classes, LLVMValueRef call, uint64_t length_bytes) {
    zp_unit *unit = classes->unit;
    zp_element_type element;
    char name[ZP_COPY_TYPE_BYTES];
    uint64_t largest_bytes = 0;
    for (unsigned side = 0; side < 2; side++) {
        LLVMMetadataRef type =
            zp_type_of_objects_at(unit, LLVMGetOperand(call, side), length_bytes);
        if (!zp_type_describe_element(type, &element) || element.size_bytes <= largest_bytes)
            continue;
        largest_bytes = element.size_bytes;
        zp_class_name(classes, element.name, type, name, sizeof name - strlen("[]"));
    }
    if (!largest_bytes) return;
    if (largest_bytes != length_bytes) memcpy(name + strlen(name), "[]", sizeof "[]");
    LLVMMetadataRef text = LLVMMDStringInContext2(unit->context, name, strlen(name));
    LLVMMetadataRef label = LLVMMDNodeInContext2(unit->context, &text, 1);
    LLVMSetMetadata(call, label_kind(unit), LLVMMetadataAsValue(unit->context, label));
}

void zp_bytewise_copies_label(zp_unit *unit) {
    zp_classes classes = {.unit = unit};
    ZP_EACH_FUNCTION(function, unit) {
        ZP_EACH_BLOCK(block, function) {
            ZP_EACH_INSTRUCTION(instruction, block) {
                LLVMValueRef length = counted_length(instruction);
                if (length) label_copy(&classes, instruction, bytes_if_constant(length));
            }
        }
    }
}

static void read_label(const zp_unit *unit, LLVMValueRef call, char name[ZP_COPY_TYPE_BYTES]) {
    LLVMValueRef label = LLVMGetMetadata(call, label_kind(unit)), text;
    if (!label) return;
    LLVMGetMDNodeOperands(label, &text);
    unsigned length;
    const char *chars = LLVMGetMDString(text, &length);
    snprintf(name, ZP_COPY_TYPE_BYTES, "%.*s", (int)length, chars);
}

/* Clang calls it "struct.name", and adds ".2" if that is taken. */
static void name_struct(LLVMTypeRef type, char name[ZP_COPY_TYPE_BYTES]) {
    const char *whole = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : "";
    const char *start = whole ? strchr(whole, '.') : NULL;
    if (!start || strcmp(start, ".anon") == 0 || strncmp(start, ".anon.", strlen(".anon.")) == 0)
        return;
    snprintf(name, ZP_COPY_TYPE_BYTES, "%.*s", (int)strcspn(start + 1, "."), start + 1);
}

/* For a copy with no label: one that the optimizer made anew, or any without debug information. */
static void name_variable(const zp_unit *unit, LLVMValueRef address, uint64_t length_bytes,
                          char name[ZP_COPY_TYPE_BYTES]) {
    address = zp_ir_without_casts(address);
    LLVMTypeRef type = LLVMIsAAllocaInst(address)       ? LLVMGetAllocatedType(address)
                       : LLVMIsAGlobalVariable(address) ? LLVMGlobalGetValueType(address)
                                                        : NULL;
    if (type && LLVMTypeIsSized(type) &&
        LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), type) == length_bytes)
        name_struct(type, name);
}

static void probe_memory_copy(zp_unit *unit, LLVMValueRef call, LLVMValueRef length) {
    char name[ZP_COPY_TYPE_BYTES] = "";
    read_label(unit, call, name);
    for (unsigned side = 0; side < 2 && !*name; side++)
        name_variable(unit, LLVMGetOperand(call, side), bytes_if_constant(length), name);
    zp_ir_build_before(unit, call);
    zp_build_bytewise_copy(unit, name, length);
    /* As a jump, it would charge its time to the caller's caller. */
    zp_llvm_forbid_tail_call(call);
}

/* A large struct that is passed by value is copied by the code generator, with no memcpy in IR. */
static void probe_arguments(zp_unit *unit, LLVMValueRef call, unsigned by_value) {
    for (unsigned i = 0, count = LLVMGetNumArgOperands(call); i < count; i++) {
        LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, i + 1, by_value);
        if (!attribute) continue;
        LLVMTypeRef type = LLVMGetTypeAttributeValue(attribute);
        uint64_t bytes = LLVMABISizeOfType(LLVMGetModuleDataLayout(unit->module), type);
        if (bytes < ZP_COPY_SMALLEST_BYTES) continue;
        char name[ZP_COPY_TYPE_BYTES] = "";
        name_struct(type, name);
        zp_ir_build_before(unit, call);
        zp_build_bytewise_copy(unit, name, LLVMConstInt(unit->i64, bytes, false));
    }
}

static bool is_counted(LLVMValueRef instruction) {
    return counted_length(instruction) != NULL;
}

void zp_bytewise_copies_probe(zp_unit *unit) {
    zp_moves_separate(unit, is_counted);
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    ZP_EACH_FUNCTION(function, unit) {
        ZP_EACH_BLOCK(block, function) {
            ZP_EACH_INSTRUCTION(instruction, block) {
                if (!zp_ir_is_call(instruction) || zp_is_part_of_move(instruction)) continue;
                LLVMValueRef length = counted_length(instruction);
                if (length)
                    probe_memory_copy(unit, instruction, length);
                else if (!zp_llvm_is_musttail(instruction))
                    probe_arguments(unit, instruction, by_value);
            }
        }
    }
}

/* Records which type each allocating call makes, in the table of abi/type_sites.h. It adds no code.
 *
 * IR does not say which callees return void *, so every call that might is listed. The extra
 * entries do no harm: the writer reads a call's entry only if the callee is known to return a new
 * block. */
#include "steps/steps.h"

#include "abi/type_sites.h"
#include "receivers.h"
#include "source/debug_types.h"
#include "source/source.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>

enum { RECENT_SITES = 64 };

typedef struct {
    zp_unit *unit;
    FILE *assembly;
    unsigned allocated_type_kind;
    uint64_t recent_places[RECENT_SITES]; /* line << 32 | column */
    unsigned site_count;                  /* in this function */
} table;

static bool returns_void_pointer(LLVMValueRef function) {
    LLVMMetadataRef element;
    return zp_type_points_to(zp_type_in_signature(function, 0), &element) && !element;
}

static bool may_return_void_pointer(LLVMValueRef call) {
    if (LLVMGetTypeKind(LLVMTypeOf(call)) != LLVMPointerTypeKind) return false;
    LLVMValueRef callee = zp_ir_callee(call);
    if (!callee) return !LLVMIsAInlineAsm(LLVMGetCalledValue(call));
    if (zp_llvm_debug_signature(callee)) return returns_void_pointer(callee);
    return !zp_ir_name_starts(callee, "llvm.") && !zp_ir_name_starts(callee, "__cxa_") &&
           !zp_ir_name_starts(callee, "_ZNSt") && !zp_ir_name_starts(callee, "_ZSt");
}

static bool is_declared_allocator(LLVMValueRef call) {
    LLVMValueRef callee = zp_ir_callee(call);
    unsigned noalias = LLVMGetEnumAttributeKindForName("noalias", strlen("noalias"));
    return zp_ir_has_attribute(call, "allocsize") ||
           (callee && strstr(zp_ir_name(callee), "alloc") &&
            LLVMGetCallSiteEnumAttribute(call, LLVMAttributeReturnIndex, noalias));
}

static bool looks_like_allocation(LLVMValueRef call, uint64_t element_bytes) {
    LLVMValueRef callee = zp_ir_callee(call);
    if (callee && strcasestr(zp_ir_name(callee), "alloc")) return true;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (LLVMIsAConstantInt(argument) && LLVMGetIntTypeWidth(LLVMTypeOf(argument)) <= 64 &&
            LLVMConstIntGetZExtValue(argument) == element_bytes)
            return true;
    }
    return false;
}

static bool is_recent(const table *self, uint64_t place) {
    for (unsigned i = 0; i < self->site_count && i < RECENT_SITES; i++)
        if (self->recent_places[i] == place) return true;
    return false;
}

/* All the calls of one macro have the macro's place. Each later one moves a column to the right. */
static LLVMMetadataRef give_own_place(table *self, LLVMValueRef call) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(call);
    uint64_t line = LLVMDILocationGetLine(location), column = LLVMDILocationGetColumn(location);
    if (is_recent(self, line << 32 | column)) {
        while (is_recent(self, line << 32 | column)) column++;
        location = LLVMDIBuilderCreateDebugLocation(
            self->unit->context, (unsigned)line, (unsigned)column, LLVMDILocationGetScope(location),
            LLVMDILocationGetInlinedAt(location));
        LLVMInstructionSetDebugLoc(call, location);
    }
    self->recent_places[self->site_count++ % RECENT_SITES] = line << 32 | column;
    return location;
}

/* The type that a `new` names. */
static LLVMMetadataRef noted_type(const table *self, LLVMValueRef call) {
    LLVMValueRef note = LLVMGetMetadata(call, self->allocated_type_kind);
    LLVMMetadataRef type = note ? LLVMValueAsMetadata(note) : NULL;
    return zp_llvm_debug_node(type).kind == ZP_DEBUG_OTHER ? NULL : type;
}

static void visit_call(table *self, LLVMValueRef function, LLVMValueRef call) {
    LLVMValueRef callee = zp_ir_callee(call);
    bool has_output = callee && strcmp(zp_ir_name(callee), "posix_memalign") == 0 &&
                      LLVMGetNumArgOperands(call) == 3;
    if (!LLVMInstructionGetDebugLoc(call) || !(has_output || may_return_void_pointer(call))) return;
    LLVMMetadataRef location = give_own_place(self, call);

    zp_receiver receiver = {.element = noted_type(self, call)};
    if (!receiver.element)
        receiver = (has_output ? zp_receiver_of_output : zp_receiver_of_result)(self->unit, call);
    zp_element_type element;
    element.name[0] = '\0';
    element.size_bytes = element.line = 0;
    bool is_extern =
        !receiver.element && receiver.address &&
        zp_type_spell_extern_place(self->unit, receiver.address, element.name, sizeof element.name);
    if (!receiver.is_forwarded && !is_extern &&
        !zp_type_describe_element(receiver.element, &element))
        return;

    zp_type_site site = {
        .key = zp_source_site_key(function, location),
        .offset_bytes = receiver.offset_bytes,
        .element_bytes = element.size_bytes <= UINT32_MAX ? (uint32_t)element.size_bytes : 0,
        .type_line = element.line,
        .flags = (receiver.is_forwarded ? ZP_SITE_FORWARDS : 0) |
                 (is_extern ? ZP_SITE_HAS_EXTERN_RECEIVER : 0) |
                 (is_declared_allocator(call) ? ZP_SITE_CALLS_ALLOCATOR : 0),
    };
    unsigned char bytes[sizeof site];
    zp_ir_write_bytes(self->assembly, memcpy(bytes, &site, sizeof site), sizeof site);
    zp_ir_write_bytes(self->assembly, element.name, strlen(element.name) + 1);

    /* A merged call has no place, and a tail call no frame. */
    if (!receiver.is_forwarded && looks_like_allocation(call, element.size_bytes)) {
        zp_ir_add_attribute(self->unit, call, "nomerge");
        zp_llvm_forbid_tail_call(call);
    }
}

void zp_types_list_sites(zp_unit *unit) {
    zp_section section;
    if (!zp_section_open(&section, ZP_TYPE_SITES_SECTION)) return;
    table self = {unit, .assembly = section.assembly};
    self.allocated_type_kind =
        LLVMGetMDKindIDInContext(unit->context, "heapallocsite", strlen("heapallocsite"));
    ZP_EACH_FUNCTION(function, unit) {
        if (!LLVMGetSubprogram(function)) continue;
        self.site_count = 0;
        ZP_EACH_BLOCK(block, function) {
            ZP_EACH_INSTRUCTION(instruction, block) {
                if (zp_ir_is_call(instruction)) visit_call(&self, function, instruction);
            }
        }
    }
    zp_section_close(&section, unit);
}

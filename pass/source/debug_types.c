/* Finds the source's type for an address, which IR does not carry. The address is traced back to a
 * variable, and the same steps are then taken forward through that variable's debug type. Casts
 * leave no trace in IR, so each step into a struct checks that IR and debug information agree. */
#include "debug_types.h"

#include "abi/type_sites.h"

#include <inttypes.h>
#include <llvm-c/Target.h>
#include <stdio.h>

enum { MAX_DEPTH = 32, POINTER_BYTES = 8 };

/* Drops typedefs and qualifiers. `alias`, unless NULL, gets the innermost typedef. */
static zp_debug_node plain(LLVMMetadataRef type, zp_debug_node *alias) {
    zp_debug_node node = zp_llvm_debug_node(type);
    for (; node.kind == ZP_DEBUG_ALIAS; node = zp_llvm_debug_node(node.base))
        if (alias && *node.name) *alias = node;
    return node;
}

bool zp_type_points_to(LLVMMetadataRef type, LLVMMetadataRef *element) {
    zp_debug_node pointer = plain(type, NULL);
    if (pointer.kind != ZP_DEBUG_POINTER) return false;
    *element = plain(pointer.base, NULL).self ? pointer.base : NULL;
    return true;
}

LLVMMetadataRef zp_type_in_signature(LLVMValueRef function, unsigned index) {
    return zp_llvm_debug_element(zp_llvm_debug_signature(function), index);
}

/* A search for the part of an object that starts at some offset and has some shape. */
typedef struct {
    const char *struct_name; /* as IR spells it; NULL to look for a pointer */
    uint64_t size_bytes;
    LLVMMetadataRef found;
    bool is_ambiguous;
} search;

static bool has_shape(const search *wanted, zp_debug_node node, const char *name) {
    if (!wanted->struct_name) return node.kind == ZP_DEBUG_POINTER;
    return node.kind == ZP_DEBUG_RECORD && node.size_bytes == wanted->size_bytes &&
           memmem(wanted->struct_name, strlen(wanted->struct_name), name, strcspn(name, "<"));
}

/* NOLINTNEXTLINE(misc-no-recursion): a type cannot hold itself */
static void look(search *wanted, LLVMMetadataRef type, uint64_t offset_bytes) {
    zp_debug_node alias = {.name = ""}, node = plain(type, &alias);
    if (!offset_bytes && has_shape(wanted, node, *node.name ? node.name : alias.name)) {
        wanted->is_ambiguous |= wanted->found && wanted->found != node.self;
        wanted->found = node.self;
    } else if (node.kind == ZP_DEBUG_ARRAY) {
        uint64_t stride_bytes = plain(node.base, NULL).size_bytes;
        if (stride_bytes && (!node.size_bytes || offset_bytes < node.size_bytes))
            look(wanted, node.base, offset_bytes % stride_bytes);
    } else if (node.kind == ZP_DEBUG_RECORD) {
        LLVMMetadataRef each;
        for (unsigned i = 0; (each = zp_llvm_debug_element(node.self, i)); i++) {
            zp_debug_node member = zp_llvm_debug_node(each);
            if (member.kind != ZP_DEBUG_FIELD || offset_bytes < member.offset_bytes) continue;
            uint64_t inside_bytes = offset_bytes - member.offset_bytes;
            if (!member.size_bytes || inside_bytes < member.size_bytes)
                look(wanted, member.base, inside_bytes);
        }
    }
}

typedef struct {
    LLVMMetadataRef object;
    uint64_t offset_bytes;
} place;

static LLVMMetadataRef find_part(place at, const char *struct_name, uint64_t size_bytes) {
    search wanted = {.struct_name = struct_name, .size_bytes = size_bytes};
    look(&wanted, at.object, at.offset_bytes);
    return wanted.is_ambiguous ? NULL : wanted.found;
}

static place step(const zp_unit *unit, place from, LLVMValueRef gep) {
    zp_gep_steps steps = zp_llvm_gep_steps(unit->module, gep);
    bool is_struct = LLVMGetTypeKind(steps.source) == LLVMStructTypeKind;
    if (is_struct) {
        const char *name = LLVMGetStructName(steps.source);
        return (place){find_part(from, name ? name : "", steps.source_bytes), steps.inner_bytes};
    }
    if (steps.source == unit->i8 && steps.is_constant)
        return (place){from.object, from.offset_bytes + (uint64_t)steps.outer_bytes};
    bool stays = steps.is_outer_constant && !steps.outer_bytes;
    bool is_next_element = plain(from.object, NULL).size_bytes == steps.source_bytes;
    if (!stays && !is_next_element) return (place){0};
    return (place){from.object, from.offset_bytes + steps.inner_bytes};
}

static LLVMOpcode opcode_of(LLVMValueRef value) {
    if (LLVMIsAInstruction(value)) return LLVMGetInstructionOpcode(value);
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMUnreachable;
}

static place target_of(LLVMMetadataRef pointer) {
    LLVMMetadataRef object = NULL;
    zp_type_points_to(pointer, &object);
    return (place){object, 0};
}

static bool is_thread_local_address(LLVMValueRef value) {
    LLVMValueRef callee = zp_ir_is_call(value) ? zp_ir_callee(value) : NULL;
    return callee && zp_ir_name_starts(callee, "llvm.threadlocal.address");
}

static LLVMValueRef without_cast(LLVMValueRef value) {
    return LLVMIsABitCastInst(value) ? LLVMGetOperand(value, 0) : value;
}

/* Where the temporary `slot`, such as a compound literal, is copied to; or NULL. */
static LLVMValueRef destination_of(LLVMValueRef slot) {
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsABitCastInst(user) && LLVMGetFirstUse(user))
            user = LLVMGetUser(LLVMGetFirstUse(user));
        if (LLVMIsAMemCpyInst(user) && without_cast(LLVMGetOperand(user, 1)) == slot)
            return LLVMGetOperand(user, 0);
    }
    return NULL;
}

/* A struct that is built in order to be returned has no variable. */
static place result_if_stepped_into(LLVMValueRef address) {
    if (!LLVMIsAGetElementPtrInst(address) ||
        LLVMGetTypeKind(LLVMGetGEPSourceElementType(address)) != LLVMStructTypeKind)
        return (place){0};
    LLVMValueRef base = LLVMGetOperand(address, 0);
    if (!LLVMIsAAllocaInst(base) && !LLVMIsAArgument(base)) return (place){0};
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(address));
    return (place){zp_type_in_signature(function, 0), 0};
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static place place_of(const zp_unit *unit, LLVMValueRef address, unsigned depth) {
    LLVMOpcode opcode = opcode_of(address);
    if (depth > MAX_DEPTH) return (place){0};
    if (is_thread_local_address(address))
        return place_of(unit, LLVMGetOperand(address, 0), depth + 1);
    if (zp_ir_is_call(address)) {
        LLVMValueRef callee = zp_ir_callee(address);
        return target_of(callee ? zp_type_in_signature(callee, 0) : NULL);
    }
    if (opcode != LLVMBitCast && opcode != LLVMLoad && opcode != LLVMGetElementPtr) {
        LLVMMetadataRef declared = zp_llvm_variable_at(address).type;
        LLVMValueRef copy = !declared && opcode == LLVMAlloca ? destination_of(address) : NULL;
        return copy ? place_of(unit, copy, depth + 1) : (place){declared, 0};
    }
    place base = place_of(unit, LLVMGetOperand(address, 0), depth + 1);
    if (!base.object) base = result_if_stepped_into(address);
    if (!base.object || opcode == LLVMBitCast) return base;
    if (opcode == LLVMLoad) return target_of(find_part(base, NULL, 0));
    return step(unit, base, address);
}

LLVMMetadataRef zp_type_of_pointer_at(const zp_unit *unit, LLVMValueRef address) {
    return find_part(place_of(unit, address, 0), NULL, 0);
}

bool zp_type_spell_extern_place(const zp_unit *unit, LLVMValueRef address, char *text,
                                size_t capacity) {
    uint64_t offsets_bytes[MAX_DEPTH] = {0}; /* the last pointer's first */
    unsigned last = 0;
    for (unsigned depth = 1; !LLVMIsAGlobalVariable(address); depth++) {
        LLVMOpcode opcode = opcode_of(address);
        if (depth == MAX_DEPTH) return false;
        if (opcode == LLVMGetElementPtr) {
            zp_gep_steps steps = zp_llvm_gep_steps(unit->module, address);
            offsets_bytes[last] += (uint64_t)steps.outer_bytes + steps.inner_bytes;
            /* Whole elements that a loaded pointer is moved by change no type. */
            if (steps.source != unit->i8 && LLVMIsALoadInst(LLVMGetOperand(address, 0)))
                offsets_bytes[last] -= (uint64_t)steps.outer_bytes;
        } else if (opcode == LLVMLoad) {
            last++;
        } else if (opcode != LLVMBitCast && !is_thread_local_address(address)) {
            return false;
        }
        address = LLVMGetOperand(address, 0);
    }
    if (!LLVMIsDeclaration(address)) return false;
    size_t length = (size_t)snprintf(text, capacity, "%s", zp_ir_name(address));
    for (unsigned i = last + 1; i-- > 0 && length < capacity;)
        length += (size_t)snprintf(text + length, capacity - length, " %" PRIu64, offsets_bytes[i]);
    return length < capacity;
}

/* The member of a record in which the place lies. In a union it is the first such. */
static place enter_member(place at, zp_debug_node record) {
    LLVMMetadataRef each;
    for (unsigned i = 0; (each = zp_llvm_debug_element(record.self, i)); i++) {
        zp_debug_node member = zp_llvm_debug_node(each);
        uint64_t inside_bytes = at.offset_bytes - member.offset_bytes;
        if (member.kind == ZP_DEBUG_FIELD && at.offset_bytes >= member.offset_bytes &&
            (inside_bytes < (member.size_bytes ?: plain(member.base, NULL).size_bytes ?: UINT64_MAX)))
            return (place){member.base, inside_bytes};
    }
    return (place){0};
}

LLVMMetadataRef zp_type_of_objects_at(const zp_unit *unit, LLVMValueRef address,
                                      uint64_t length_bytes) {
    address = zp_ir_without_casts(address);
    /* A record and its first member are at one place, and only the way there tells which is meant.
     */
    bool is_element = opcode_of(address) != LLVMGetElementPtr || LLVMGetNumOperands(address) <= 2;
    for (place at = place_of(unit, address, 0); at.object;) {
        zp_debug_node node = plain(at.object, NULL);
        uint64_t stride_bytes = plain(node.base, NULL).size_bytes;
        if (node.kind == ZP_DEBUG_ARRAY && stride_bytes) {
            at = (place){node.base, at.offset_bytes % stride_bytes};
            is_element = true;
            continue;
        }
        if (!node.size_bytes) return NULL;
        if (is_element) at.offset_bytes %= node.size_bytes;
        bool fits =
            is_element ? length_bytes % node.size_bytes == 0 : length_bytes == node.size_bytes;
        if (fits && !at.offset_bytes) return at.object;
        at = enter_member(at, node);
        is_element = false;
    }
    return NULL;
}

static bool prepend(zp_element_type *element, const char *text, const char *joint) {
    size_t length = strlen(text), added = length + strlen(joint), had = strlen(element->name);
    if (added + had >= sizeof element->name) return false;
    memmove(element->name + added, element->name, had + 1);
    memcpy(mempcpy(element->name, text, length), joint, added - length);
    return true;
}

static bool prepend_scopes(zp_element_type *element, zp_debug_node node) {
    for (;;) {
        node = zp_llvm_debug_node(node.scope);
        if (node.kind != ZP_DEBUG_NAMESPACE && node.kind != ZP_DEBUG_RECORD) return true;
        const char *unnamed = node.kind == ZP_DEBUG_RECORD ? ZP_UNNAMED_TYPE : ZP_UNNAMED_NAMESPACE;
        if (!prepend(element, *node.name ? node.name : unnamed, "::")) return false;
    }
}

bool zp_type_describe_element(LLVMMetadataRef type, zp_element_type *element) {
    zp_debug_node alias = {0}, node = plain(type, &alias);
    element->name[0] = '\0';
    while (node.kind == ZP_DEBUG_ARRAY || node.kind == ZP_DEBUG_POINTER) {
        if (node.kind == ZP_DEBUG_POINTER && !prepend(element, "*", "")) return false;
        alias = (zp_debug_node){0};
        node = plain(node.base, &alias);
    }
    bool is_pointer = element->name[0];
    element->size_bytes = is_pointer ? POINTER_BYTES : node.size_bytes;
    element->line = 0;
    if (!node.self) return is_pointer && prepend(element, "void", "");
    if (node.kind == ZP_DEBUG_FUNCTION) return is_pointer && prepend(element, "function", "");
    if (!*node.name && alias.self) node = alias;
    element->line = node.line;
    return prepend(element, *node.name ? node.name : ZP_UNNAMED_TYPE, "") &&
           prepend_scopes(element, node);
}

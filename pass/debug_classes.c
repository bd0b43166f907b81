/* The C API reads few fields of debug information, so the rest are found among a node's operands. */
#include "debug_classes.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

/* From LLVM 21 a type's size and offset are operands too. */
enum { SCOPE = 1, NAME = 2, BASE_TYPE = LLVM_VERSION_MAJOR >= 21 ? 5 : 3, ELEMENTS };
enum {
    TAG_CLASS = 0x02,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_UNION = 0x17,
    TAG_POINTER_TO_MEMBER = 0x1f,
    TAG_FRIEND = 0x2a,
    TAG_RVALUE_REFERENCE = 0x42,
};

static bool is_kind(LLVMMetadataRef node, LLVMMetadataKind kind) {
    return node && LLVMGetMetadataKind(node) == kind;
}

static const char *name_of(const zp_classes *classes, LLVMMetadataRef node, unsigned *length) {
    LLVMMetadataRef name = zp_llvm_node_operand(node, NAME);
    *length = 0;
    return name ? LLVMGetMDString(LLVMMetadataAsValue(classes->unit->context, name), length) : "";
}

LLVMMetadataRef zp_debug_class_of(LLVMValueRef function) {
    LLVMMetadataRef scope = zp_llvm_node_operand(LLVMGetSubprogram(function), SCOPE);
    return is_kind(scope, LLVMDICompositeTypeMetadataKind) ? scope : NULL;
}

uint64_t zp_debug_class_bytes(LLVMMetadataRef class) {
    return class ? LLVMDITypeGetSizeInBits(class) / 8 : 0;
}

/* The class that a member, a base or an array holds by value, or NULL. */
static LLVMMetadataRef held_class(LLVMMetadataRef type) {
    while (is_kind(type, LLVMDIDerivedTypeMetadataKind) ||
           is_kind(type, LLVMDICompositeTypeMetadataKind)) {
        switch (zp_llvm_node_tag(type)) {
        case TAG_CLASS:
        case TAG_STRUCT:
        case TAG_UNION:
            return type;
        case TAG_POINTER:
        case TAG_REFERENCE:
        case TAG_RVALUE_REFERENCE:
        case TAG_POINTER_TO_MEMBER:
        case TAG_FRIEND:
            return NULL;
        default:
            if (LLVMDITypeGetFlags(type) & LLVMDIFlagStaticMember) return NULL;
            type = zp_llvm_node_operand(type, BASE_TYPE);
        }
    }
    return NULL;
}

zp_destructor zp_debug_destructor_of(zp_classes *classes, LLVMMetadataRef class) {
    LLVMDIFlags flags = class ? LLVMDITypeGetFlags(class) : LLVMDIFlagFwdDecl;
    if (flags & LLVMDIFlagFwdDecl) return ZP_DESTRUCTOR_UNKNOWN;
    if (flags & LLVMDIFlagTypePassByValue) return ZP_DESTRUCTOR_TRIVIAL;

    zp_destructor worst = ZP_DESTRUCTOR_TRIVIAL;
    LLVMMetadataRef elements = zp_llvm_node_operand(class, ELEMENTS), element;
    for (unsigned i = 0, length; (element = zp_llvm_node_operand(elements, i)); i++) {
        if (is_kind(element, LLVMDISubprogramMetadataKind) &&
            *name_of(classes, element, &length) == '~')
            return ZP_DESTRUCTOR_NON_TRIVIAL;
        LLVMMetadataRef part =
            is_kind(element, LLVMDIDerivedTypeMetadataKind) ? held_class(element) : NULL;
        zp_destructor own = part ? zp_debug_destructor_of(classes, part) : ZP_DESTRUCTOR_TRIVIAL;
        if (own > worst) worst = own;
    }
    return worst;
}

bool zp_debug_class_alias(zp_classes *classes, LLVMMetadataRef class, char *alias,
                          size_t alias_bytes) {
    if (!class) return false;
    if (!classes->typedefs) classes->typedefs = zp_llvm_typedefs(classes->unit->module);
    size_t shortest = alias_bytes;
    LLVMMetadataRef entry;
    for (unsigned i = 0, length; (entry = zp_llvm_node_operand(classes->typedefs, i)); i++) {
        LLVMMetadataRef scope = zp_llvm_node_operand(entry, SCOPE);
        if (zp_llvm_node_operand(entry, BASE_TYPE) != class ||
            is_kind(scope, LLVMDICompositeTypeMetadataKind) ||
            is_kind(scope, LLVMDISubprogramMetadataKind) ||
            is_kind(scope, LLVMDILexicalBlockMetadataKind))
            continue;
        const char *name = name_of(classes, entry, &length);
        /* An instance of an alias template, such as enable_if_t<true, T>, names nothing. */
        if (!length || length >= shortest || name[0] == '_' || memchr(name, '<', length)) continue;
        shortest = (size_t)snprintf(alias, alias_bytes, "%.*s", (int)length, name);
    }
    return shortest < alias_bytes;
}

/* Answers questions about a class by walking its debug information, which lists its bases, its
 * members and the member functions that it declares. */
#include "debug_classes.h"

#include "symbols.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

LLVMMetadataRef zp_debug_class_of(LLVMValueRef function) {
    LLVMMetadataRef scope = zp_llvm_debug_node(LLVMGetSubprogram(function)).scope;
    return zp_llvm_debug_node(scope).kind == ZP_DEBUG_RECORD ? scope : NULL;
}

LLVMMetadataRef zp_debug_class_in(LLVMMetadataRef type) {
    zp_debug_node node = zp_llvm_debug_node(type);
    while (node.kind == ZP_DEBUG_ALIAS || node.kind == ZP_DEBUG_ARRAY)
        node = zp_llvm_debug_node(node.base);
    return node.kind == ZP_DEBUG_RECORD ? node.self : NULL;
}

/* The class that a member or a base holds by value, or NULL. */
static LLVMMetadataRef held_class(zp_debug_node element) {
    bool is_virtual_base = element.base && LLVMDITypeGetFlags(element.self) & LLVMDIFlagVirtual;
    return element.kind == ZP_DEBUG_FIELD || is_virtual_base ? zp_debug_class_in(element.base)
                                                             : NULL;
}

/* From clang 22 a declared destructor has a symbol, of the variant D4. */
static bool names_destructor(const char *name) {
    if (strncmp(name, "_Z", 2) != 0 || !strstr(name, "D4")) return name[0] == '~';
    char *readable = zp_symbol_readable(name);
    bool is_destructor = readable && strstr(readable, "::~");
    free(readable);
    return is_destructor;
}

/* NOLINTNEXTLINE(misc-no-recursion): a class cannot hold itself */
zp_destructor zp_debug_destructor_of(LLVMMetadataRef class) {
    LLVMDIFlags flags = class ? LLVMDITypeGetFlags(class) : LLVMDIFlagFwdDecl;
    if (flags & LLVMDIFlagFwdDecl) return ZP_DESTRUCTOR_UNKNOWN;
    if (flags & LLVMDIFlagTypePassByValue) return ZP_DESTRUCTOR_TRIVIAL;

    zp_destructor worst = ZP_DESTRUCTOR_TRIVIAL;
    LLVMMetadataRef each;
    for (unsigned i = 0; (each = zp_llvm_debug_element(class, i)); i++) {
        zp_debug_node element = zp_llvm_debug_node(each);
        if (names_destructor(element.name)) return ZP_DESTRUCTOR_NON_TRIVIAL;
        LLVMMetadataRef part = held_class(element);
        zp_destructor own = part ? zp_debug_destructor_of(part) : ZP_DESTRUCTOR_TRIVIAL;
        if (own > worst) worst = own;
    }
    return worst;
}

/* NOLINTNEXTLINE(misc-no-recursion): a class cannot hold itself */
bool zp_debug_class_moves(LLVMMetadataRef class) {
    LLVMMetadataRef each;
    for (unsigned i = 0; (each = zp_llvm_debug_element(class, i)); i++)
        if (zp_llvm_debug_is_move(each) ||
            zp_debug_class_moves(held_class(zp_llvm_debug_node(each))))
            return true;
    return false;
}

static bool is_outside_classes_and_functions(zp_debug_node alias) {
    return !alias.scope || zp_llvm_debug_node(alias.scope).kind == ZP_DEBUG_NAMESPACE;
}

const char *zp_debug_class_alias(zp_classes *classes, LLVMMetadataRef class) {
    if (!class) return NULL;
    if (!classes->typedefs) classes->typedefs = zp_llvm_debug_types(classes->unit->module, true);
    const char *shortest = NULL;
    LLVMMetadataRef each;
    for (unsigned i = 0; (each = zp_llvm_debug_element(classes->typedefs, i)); i++) {
        zp_debug_node alias = zp_llvm_debug_node(each);
        if (alias.base != class || !is_outside_classes_and_functions(alias)) continue;
        /* An instance of an alias template, such as enable_if_t<true, T>, names nothing. */
        if (alias.name[0] == '_' || strchr(alias.name, '<')) continue;
        if (!shortest || strlen(alias.name) < strlen(shortest)) shortest = alias.name;
    }
    return shortest;
}

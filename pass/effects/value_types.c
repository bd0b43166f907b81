/* A standard container is judged by its template arguments, and any other class by its members. */
#include "value_types.h"

#include "signatures.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>

#define CONTAINERS                                                                                 \
    " basic_string vector deque list forward_list array map multimap set multiset unordered_map "  \
    "unordered_multimap unordered_set unordered_multiset pair tuple optional variant queue stack " \
    "priority_queue valarray bitset complex "
#define POLICIES " allocator char_traits less greater hash equal_to "
#define OTHER_WORDS                                                                                \
    " std __cxx11 __1 const unsigned signed bool char wchar_t char16_t char32_t short int long "   \
    "float double "

LLVMMetadataRef zp_class_behind(LLVMMetadataRef type) {
    zp_debug_node node = zp_llvm_debug_node(type);
    while (node.kind == ZP_DEBUG_ALIAS) node = zp_llvm_debug_node(node.base);
    return node.kind == ZP_DEBUG_RECORD ? node.self : NULL;
}

bool zp_class_is_standard(LLVMMetadataRef class) {
    zp_debug_node node = zp_llvm_debug_node(class);
    while (node.scope) node = zp_llvm_debug_node(node.scope);
    return node.kind == ZP_DEBUG_NAMESPACE && strcmp(node.name, "std") == 0;
}

LLVMMetadataRef zp_member_type_at(LLVMMetadataRef class, uint64_t offset_bytes) {
    LLVMMetadataRef found = NULL, each;
    for (unsigned i = 0; (each = zp_llvm_debug_element(class, i)); i++) {
        zp_debug_node member = zp_llvm_debug_node(each);
        if (member.kind != ZP_DEBUG_FIELD || member.offset_bytes != offset_bytes) continue;
        if (found) return NULL;
        found = member.base;
    }
    return found;
}

static zp_holding worse(zp_holding one, zp_holding other) {
    zp_holding least = one < other ? one : other;
    return least == ZP_HOLDS_SHARED ? ZP_HOLDS_POINTERS : least;
}

/* A class may hold a container of itself. It counts as owning until something else says not. */
typedef struct open_class {
    LLVMMetadataRef class;
    const struct open_class *outer;
} open_class;

static zp_holding holding_of(zp_holdings *known, LLVMMetadataRef type, const open_class *outer);

/* The module's one class or enumeration of that name, in whichever scope; or NULL. */
static LLVMMetadataRef type_named(zp_holdings *known, const char *name, size_t length) {
    if (!known->types) {
        known->types = zp_llvm_debug_types(known->module, false);
        LLVMMetadataRef each;
        for (unsigned i = 0; (each = zp_llvm_debug_element(known->types, i)); i++) {
            zp_debug_node type = zp_llvm_debug_node(each);
            if (type.kind != ZP_DEBUG_RECORD && type.kind != ZP_DEBUG_SCALAR) continue;
            uint32_t *number =
                zp_map_at(&known->named_types, zp_hash_bytes(type.name, strcspn(type.name, "<")));
            *number = *number ? UINT32_MAX : i + 1;
        }
    }
    uint32_t number = zp_map_get(&known->named_types, zp_hash_bytes(name, length));
    return number ? zp_llvm_debug_element(known->types, number - 1) : NULL;
}

/* A container that this module only declares still has its arguments in its name. Without
 * `outer`, only standard names will do. */
static zp_holding holding_by_name(zp_holdings *known, const char *name, const open_class *outer) {
    zp_holding worst = ZP_HOLDS_STANDARD;
    for (size_t length; *name && worst; name += length ?: 1) {
        for (length = 0; isalnum(name[length]) || name[length] == '_';) length++;
        if (!length && !strchr("<>,: ", *name)) return ZP_HOLDS_POINTERS;
        if (!length || isdigit(*name) || zp_list_has(CONTAINERS POLICIES OTHER_WORDS, name, length))
            continue;
        if (!outer || name[length] == '<') return ZP_HOLDS_POINTERS;
        worst =
            name[length] == ':'
                ? ZP_HOLDS_OWN
                : worse(ZP_HOLDS_OWN, holding_of(known, type_named(known, name, length), outer));
    }
    return worst;
}

static zp_holding holding_of_class(zp_holdings *known, zp_debug_node class,
                                   const open_class *outer) {
    const open_class *self = &(open_class){class.self, outer};
    bool is_declared = LLVMDITypeGetFlags(class.self) & LLVMDIFlagFwdDecl;
    LLVMMetadataRef each;
    if (zp_class_is_standard(class.self)) {
        size_t length = strcspn(class.name, "<");
        if (zp_list_has(" shared_ptr ", class.name, length)) return ZP_HOLDS_SHARED;
        if (zp_list_has(POLICIES, class.name, length) || holding_by_name(known, class.name, NULL))
            return ZP_HOLDS_STANDARD;
        if (!zp_list_has(CONTAINERS, class.name, length)) return ZP_HOLDS_POINTERS;
        if (is_declared) return holding_by_name(known, class.name, self);
        zp_holding worst = ZP_HOLDS_OWN;
        for (unsigned i = 0; worst && zp_llvm_debug_template_argument(class.self, i, &each); i++)
            if (each) worst = worse(worst, holding_of(known, each, self));
        return worst;
    }
    zp_holding worst = is_declared ? ZP_HOLDS_POINTERS : ZP_HOLDS_OWN;
    for (unsigned i = 0; worst && (each = zp_llvm_debug_element(class.self, i)); i++) {
        zp_debug_node member = zp_llvm_debug_node(each);
        if (member.kind == ZP_DEBUG_FIELD)
            worst = worse(worst, holding_of(known, member.base, self));
    }
    return worst;
}

static zp_holding holding_of(zp_holdings *known, LLVMMetadataRef type, const open_class *outer) {
    zp_debug_node node = zp_llvm_debug_node(type);
    while (node.kind == ZP_DEBUG_ALIAS || node.kind == ZP_DEBUG_ARRAY)
        node = zp_llvm_debug_node(node.base);
    if (node.kind != ZP_DEBUG_RECORD)
        return node.kind == ZP_DEBUG_SCALAR ? ZP_HOLDS_STANDARD : ZP_HOLDS_POINTERS;
    uint32_t remembered = zp_map_get(&known->answers, (uintptr_t)node.self);
    if (remembered) return remembered - 1;
    for (const open_class *open = outer; open; open = open->outer)
        if (open->class == node.self) return ZP_HOLDS_OWN;
    zp_holding holding = holding_of_class(known, node, outer);
    /* An inner answer of "own" may rest on a class that is still open. */
    if (!outer || holding != ZP_HOLDS_OWN)
        *zp_map_at(&known->answers, (uintptr_t)node.self) = holding + 1;
    return holding;
}

zp_holding zp_holding_of(zp_holdings *known, LLVMMetadataRef type) {
    return holding_of(known, type, NULL);
}

bool zp_type_is_const(LLVMMetadataRef type) {
    zp_debug_node node = zp_llvm_debug_node(type);
    while (node.kind == ZP_DEBUG_ALIAS && !node.is_const) node = zp_llvm_debug_node(node.base);
    return node.is_const;
}

void zp_holdings_free(zp_holdings *known) {
    zp_map_free(&known->answers);
    zp_map_free(&known->named_types);
}

/* Decides whether a function copies a class with a non-trivial destructor.
 *
 * Its symbol shows that a function is a copy constructor, but IR never says whether a destructor is
 * trivial. So the first available evidence decides: a symbol for the destructor (which a module has
 * only if it destroys such an object), the class's debug information, or what the copy calls. */
#include "copy_functions.h"

#include "source/class_names.h"
#include "source/debug_types.h"
#include "source/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVIDENCE_DEPTH 8

static bool skip(const char **text, const char *prefix) {
    if (strncmp(*text, prefix, strlen(prefix)) != 0) return false;
    *text += strlen(prefix);
    return true;
}

/* Cuts a demangled member function, "class::member[abi:tag](parameters)", into its three parts. */
static bool split_member(char *name, const char **member, const char **parameters) {
    char *close = strrchr(name, ')'), *at = close;
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) break;
    }
    if (!at || at == name) return false;
    *close = *at = '\0';
    *parameters = at + 1;
    while (at[-1] == ']' && strrchr(name, '[') > name) *(at = strrchr(name, '[')) = '\0';
    char *colon = strrchr(name, ':');
    if (!colon || colon == name || colon[-1] != ':') return false;
    colon[-1] = '\0';
    *member = colon + 1;
    return true;
}

/* A container may also take the allocator that the copy is to use. */
static bool takes_own_class(const char *class, const char *parameters, const char *reference) {
    if (!skip(&parameters, class)) return false;
    skip(&parameters, " const");
    skip(&parameters, " volatile");
    return skip(&parameters, reference) &&
           (!*parameters || (skip(&parameters, ", std::") && strstr(parameters, "allocator<")));
}

/* If `function` constructs or assigns a class from that kind of `reference` to the same class, this
 * returns the class, for free(). `mangled` is how a symbol's parameters start in that case. */
static char *class_made_from(LLVMValueRef function, const char *reference, const char *mangled) {
    const char *symbol = zp_ir_name(function), *member, *parameters;
    if (!zp_ir_name_starts(function, "_Z") || !strstr(symbol, mangled)) return NULL;
    if (!strstr(symbol, "C1") && !strstr(symbol, "C2") && !strstr(symbol, "aS")) return NULL;
    char *class = zp_symbol_readable(symbol);
    if (class && split_member(class, &member, &parameters) &&
        takes_own_class(class, parameters, reference) &&
        (strcmp(member, "operator=") == 0 || zp_symbol_is_constructor_or_destructor(symbol)))
        return class;
    free(class);
    return NULL;
}

static char *copied_class(LLVMValueRef function) {
    return class_made_from(function, "&", "ER");
}

bool zp_is_move_function(LLVMValueRef function) {
    char *class = class_made_from(function, "&&", "EO");
    bool is_move = class != NULL;
    free(class);
    return is_move;
}

/* The destructor's symbol has D1Ev or D2Ev in place of the member and its parameters. */
LLVMValueRef zp_destructor_beside(LLVMModuleRef module, LLVMValueRef function) {
    const char *symbol = zp_ir_name(function);
    char *wanted = malloc(strlen(symbol) + sizeof "D1Ev");
    LLVMValueRef found = NULL;
    for (size_t at = 0; wanted && symbol[at] && !found; at++) {
        const char *rest = symbol + at;
        if (!skip(&rest, "C1") && !skip(&rest, "C2") && !skip(&rest, "aS")) continue;
        for (int variant = 1; variant <= 2 && !found; variant++) {
            size_t length = (size_t)sprintf(wanted, "%.*sD%dEv", (int)at, symbol, variant);
            found = LLVMGetNamedFunction(module, wanted)
                        ?: LLVMGetNamedGlobalAlias(module, wanted, length);
        }
    }
    free(wanted);
    return found;
}

static bool is_standard(const char *class, const char *const *names) {
    if (!skip(&class, "std::") && !skip(&class, "__gnu_cxx::")) return false;
    if (!skip(&class, "__cxx11::")) skip(&class, "__1::");
    for (; *names; names++)
        if (strncmp(class, *names, strlen(*names)) == 0) return true;
    return false;
}

/* These are empty. Their destructors are non-trivial in name only, and every move copies them. */
static bool is_allocator(const char *class) {
    static const char *const names[] = {"allocator<", "__new_allocator<", "new_allocator<", NULL};
    return is_standard(class, names);
}

static bool is_known_owner(const char *class) {
    static const char *const names[] = {"basic_string<", "vector<",    "deque<",    "list<",
                                        "forward_list<", "map<",       "multimap<", "set<",
                                        "multiset<",     "unordered_", "valarray<", "shared_ptr<",
                                        "weak_ptr<",     "function<",  NULL};
    const char *end = class + strlen(class) - 1;
    return *end == '>' && is_standard(class, names);
}

static LLVMValueRef definition_of(LLVMValueRef function) {
    if (LLVMIsAGlobalAlias(function)) function = LLVMAliasGetAliasee(function);
    return LLVMIsAFunction(function) && !LLVMIsDeclaration(function) ? function : NULL;
}

static LLVMMetadataRef debug_class_of(LLVMValueRef function) {
    LLVMValueRef definition = definition_of(function);
    return definition ? zp_debug_class_of(definition) : NULL;
}

static bool copies_owner(zp_classes *classes, LLVMValueRef function, const char *class, int depth);

static bool shows_ownership(zp_classes *classes, LLVMValueRef callee, int depth) {
    static const char *const allocators[] = {"_Znw", "_Zna", "_Zdl", "_Zda", "malloc", "strdup"};
    for (size_t i = 0; i < sizeof allocators / sizeof *allocators; i++)
        if (zp_ir_name_starts(callee, allocators[i])) return true;
    char *class = copied_class(callee);
    bool shows = class && copies_owner(classes, callee, class, depth + 1);
    free(class);
    return shows;
}

static bool copies_owner(zp_classes *classes, LLVMValueRef function, const char *class, int depth) {
    if (depth > EVIDENCE_DEPTH || is_allocator(class)) return false;
    if (is_known_owner(class) || zp_destructor_beside(classes->unit->module, function)) return true;
    zp_destructor destructor = zp_debug_destructor_of(debug_class_of(function));
    if (destructor != ZP_DESTRUCTOR_UNKNOWN) return destructor == ZP_DESTRUCTOR_NON_TRIVIAL;

    /* A class with a copy function in another file nearly always has a destructor there too. */
    LLVMValueRef definition = definition_of(function);
    if (!definition) return true;
    ZP_EACH_BLOCK(block, definition) {
        ZP_EACH_INSTRUCTION(instruction, block) {
            LLVMValueRef callee = zp_ir_callee(instruction);
            if (callee && callee != definition && shows_ownership(classes, callee, depth))
                return true;
        }
    }
    return false;
}

bool zp_is_copy_function(zp_classes *classes, LLVMValueRef function,
                         char type[ZP_COPY_TYPE_BYTES]) {
    char *class = copied_class(function);
    bool is_copy = class && copies_owner(classes, function, class, 0);
    if (is_copy) zp_class_name(classes, class, debug_class_of(function), type, ZP_COPY_TYPE_BYTES);
    free(class);
    return is_copy;
}

bool zp_copies_owner(zp_classes *classes, LLVMValueRef function) {
    char *class = copied_class(function);
    bool is_copy = class && copies_owner(classes, function, class, 0);
    free(class);
    return is_copy;
}

static uint64_t argument_number(LLVMValueRef call, unsigned argument, const char *attribute) {
    unsigned kind = LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
    LLVMAttributeRef found = LLVMGetCallSiteEnumAttribute(call, argument + 1, kind);
    return found ? LLVMGetEnumAttributeValue(found) : 0;
}

/* Clang leaves the padding at an object's end out of what it reads and assigns. */
static uint64_t with_padding(uint64_t bytes, uint64_t alignment_bytes) {
    return (bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes;
}

uint64_t zp_copied_object_bytes(LLVMValueRef call) {
    uint64_t bytes = zp_llvm_debug_node(debug_class_of(zp_ir_callee(call))).size_bytes;
    if (bytes) return bytes;
    bytes = argument_number(call, 0, "dereferenceable") +
            argument_number(call, 0, "dereferenceable_or_null");
    return with_padding(bytes, argument_number(call, 0, "align") ?: 1);
}

static bool is_initializer(LLVMValueRef pointer) {
    while (LLVMIsAConstantExpr(pointer)) pointer = LLVMGetOperand(pointer, 0);
    return LLVMIsAGlobalVariable(pointer) && LLVMGetLinkage(pointer) == LLVMPrivateLinkage;
}

uint64_t zp_trivially_copied_bytes(zp_classes *classes, LLVMValueRef call,
                                   char type[ZP_COPY_TYPE_BYTES]) {
    LLVMValueRef length = LLVMGetOperand(call, 2);
    if (!LLVMIsAConstantInt(length) || is_initializer(LLVMGetOperand(call, 1))) return 0;
    uint64_t to = argument_number(call, 0, "align") ?: 1,
             from = argument_number(call, 1, "align") ?: 1;
    uint64_t bytes = with_padding(LLVMConstIntGetZExtValue(length), to < from ? to : from);
    for (unsigned side = 0; side < 2 && bytes; side++) {
        LLVMMetadataRef class = zp_debug_class_in(
            zp_type_of_objects_at(classes->unit, LLVMGetOperand(call, side), bytes));
        zp_element_type object;
        /* A trivial move would be the same memcpy. */
        if (zp_debug_destructor_of(class) != ZP_DESTRUCTOR_NON_TRIVIAL ||
            zp_debug_class_moves(class) || !zp_type_describe_element(class, &object) ||
            object.size_bytes != bytes)
            continue;
        zp_class_name(classes, object.name, class, type, ZP_COPY_TYPE_BYTES);
        return bytes;
    }
    return 0;
}

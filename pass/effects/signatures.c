/* A symbol lists a function's parameters, but IR has arguments: an empty class takes none, a small
 * one may take two, and nothing says whether there is a `this`. Where the two cannot be matched, an
 * argument is unknown. */
#include "signatures.h"

#include "containers/strings.h"
#include "demangle/demangle.h"
#include "source/symbols.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>

bool zp_list_has(const char *list, const char *word, size_t length) {
    for (const char *at = list; length && (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

LLVMValueRef zp_called_function(LLVMValueRef instruction) {
    LLVMValueRef callee = zp_ir_callee(instruction);
    if (LLVMIsAGlobalAlias(callee)) callee = zp_ir_without_casts(LLVMAliasGetAliasee(callee));
    return LLVMIsAFunction(callee);
}

static bool argument_has(LLVMValueRef function, unsigned argument, const char *attribute) {
    unsigned kind = LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
    return LLVMGetEnumAttributeAtIndex(function, argument + 1, kind) != NULL;
}

bool zp_returns_in_memory(LLVMValueRef function) {
    return LLVMCountParams(function) && argument_has(function, 0, "sret");
}

/* The symbol from its outermost scope on. */
static const char *scoped_name(LLVMValueRef function) {
    const char *symbol = zp_ir_name(function);
    return zp_starts_with(symbol, "_Z") ? symbol + 2 + strspn(symbol + 2, "NKRO") : "";
}

bool zp_is_standard(LLVMValueRef function) {
    const char *name = scoped_name(function);
    return (name[0] == 'S' && islower(name[1])) || zp_starts_with(name, "9__gnu_cxx");
}

static bool is_member_of(LLVMValueRef function, const char *classes) {
    const char *name = scoped_name(function);
    if (!zp_ir_name_starts(function, "_ZN") || !zp_starts_with(name, "St")) return false;
    name += strlen("St");
    if (zp_starts_with(name, "7__cxx11")) name += strlen("7__cxx11");
    if (zp_starts_with(name, "3__1")) name += strlen("3__1");
    char *start;
    size_t length = strtoul(name, &start, 10);
    return length <= strlen(start) && zp_list_has(classes, start, length);
}

bool zp_is_member_of_string(LLVMValueRef function) {
    return is_member_of(function, " basic_string ") || zp_starts_with(scoped_name(function), "Ss");
}

#define STREAM_CLASSES                                                                             \
    " ostream istream iostream basic_ostream basic_istream basic_iostream basic_ios ios_base "     \
    "basic_ostringstream basic_istringstream basic_stringstream basic_ofstream basic_ifstream "    \
    "basic_fstream basic_streambuf basic_stringbuf basic_filebuf "

bool zp_is_member_of_stream(LLVMValueRef function) {
    const char *name = scoped_name(function);
    return (name[0] == 'S' && name[1] && strchr("oid", name[1])) ||
           is_member_of(function, STREAM_CLASSES);
}

bool zp_is_named(LLVMValueRef function, const char *names) {
    char *name = zp_demangle(zp_ir_name(function), ZP_DEMANGLE_BASE_NAME).text;
    bool is_named = name && zp_list_has(names, name, strcspn(name, "<"));
    free(name);
    return is_named;
}

/* Both have no address of their own, which spares most other functions the demangler. */
static bool is_constructor_or_destructor(LLVMValueRef function) {
    return LLVMGetUnnamedAddress(function) == LLVMGlobalUnnamedAddr &&
           zp_symbol_is_constructor_or_destructor(zp_ir_name(function));
}

static bool ends_like_destructor(const char *symbol) {
    size_t length = strlen(symbol);
    const char *tag = strrchr(symbol, 'D');
    return length > 4 && tag && tag[1] && strchr("012", tag[1]) && strchr("BE", tag[2]) &&
           zp_ends_with(symbol, "Ev");
}

bool zp_is_constructor(LLVMValueRef function) {
    const char *symbol = zp_ir_name(function);
    return (strstr(symbol, "C1") || strstr(symbol, "C2")) && !ends_like_destructor(symbol) &&
           is_constructor_or_destructor(function);
}

bool zp_is_destructor(LLVMValueRef function) {
    return ends_like_destructor(zp_ir_name(function)) &&
           LLVMGetUnnamedAddress(function) == LLVMGlobalUnnamedAddr;
}

static bool is_standard_type(const char *type, const char *names) {
    if (!zp_starts_with(type, "std::")) return false;
    const char *end = type + strcspn(type, "<&* "), *start = end;
    while (start[-1] != ':') start--;
    return zp_list_has(names, start, (size_t)(end - start));
}

static zp_passing passing_of_type(const char *type) {
    size_t length = strlen(type);
    if (zp_ends_with(type, ")")) return ZP_PASSED_CALLBACK;
    if (strstr(type, "const (&) [")) return ZP_PASSED_CONST;
    if (zp_ends_with(type, "]")) return ZP_PASSED_MUTABLE;
    if (!length || !strchr("&*", type[length - 1])) return ZP_PASSED_VALUE;
    if (zp_ends_with(type, " const&") || zp_ends_with(type, " const*")) return ZP_PASSED_CONST;
    return is_standard_type(type, STREAM_CLASSES) ? ZP_PASSED_STREAM : ZP_PASSED_MUTABLE;
}

/* A processor that passes a class of two words as one argument does so in an array. */
static bool takes_array(LLVMValueRef function) {
    for (LLVMValueRef each = LLVMGetFirstParam(function); each; each = LLVMGetNextParam(each))
        if (LLVMGetTypeKind(LLVMTypeOf(each)) == LLVMArrayTypeKind) return true;
    return false;
}

/* `list` is "(int, char const*)", and is cut up. Returns how many arguments it should take. */
static unsigned read_parameters(char *list, bool splits_views,
                                uint8_t passings[ZP_SIGNATURE_LIMIT]) {
    unsigned count = 0;
    int depth = 0;
    for (char *start = list + 1, *at = start; *at && count + 2 <= ZP_SIGNATURE_LIMIT; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth > 0 || (depth == 0 && *at != ',')) continue;
        *at = '\0';
        start += *start == ' ';
        zp_passing passing = passing_of_type(start);
        if (passing == ZP_PASSED_VALUE && is_standard_type(start, " basic_string_view ")) {
            if (splits_views) passings[count++] = ZP_PASSED_CONST;
            passing = ZP_PASSED_CONST;
        }
        if (*start && strcmp(start, "...") != 0) passings[count++] = passing;
        start = at + 1;
    }
    return count;
}

static bool fits(LLVMValueRef function, unsigned first, const uint8_t *passings, unsigned count) {
    if (LLVMCountParams(function) != first + count) return false;
    for (unsigned i = 0; i < count; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, first + i));
        bool needs_pointer = passings[i] != ZP_PASSED_VALUE && passings[i] != ZP_PASSED_CONST;
        if (needs_pointer && LLVMGetTypeKind(type) != LLVMPointerTypeKind) return false;
    }
    return true;
}

zp_signature zp_signature_of(LLVMValueRef function) {
    zp_signature signature = {.this_argument = -1};
    unsigned first = 0;
    if (zp_returns_in_memory(function)) signature.of_argument[first++] = ZP_PASSED_RESULT;
    char *list = zp_demangle(zp_ir_name(function), ZP_DEMANGLE_PARAMETERS).text;
    if (!list) return signature;
    uint8_t passings[ZP_SIGNATURE_LIMIT];
    unsigned count = read_parameters(list, !takes_array(function), passings);
    free(list);

    bool is_const = zp_ir_name_starts(function, "_ZNK");
    bool may_have_this = zp_ir_name_starts(function, "_ZN") && first < LLVMCountParams(function) &&
                         (argument_has(function, first, "dereferenceable") ||
                          argument_has(function, first, "dereferenceable_or_null"));
    if (is_const || (may_have_this && LLVMCountParams(function) > first + count)) {
        signature.this_argument = (int)first;
        signature.of_argument[first++] = is_const                           ? ZP_PASSED_CONST
                                         : zp_is_member_of_stream(function) ? ZP_PASSED_STREAM
                                                                            : ZP_PASSED_MUTABLE;
    }
    if (first + count <= ZP_SIGNATURE_LIMIT && fits(function, first, passings, count))
        memcpy(signature.of_argument + first, passings, count);
    return signature;
}

bool zp_has_this(LLVMValueRef function) {
    LLVMMetadataRef first = zp_llvm_debug_element(zp_llvm_debug_signature(function), 1);
    return first && LLVMDITypeGetFlags(first) & LLVMDIFlagObjectPointer;
}

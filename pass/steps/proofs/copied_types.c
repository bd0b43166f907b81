/* What must hold of a class before any of its copies can be left out. */
#include "prover.h"

#include "containers/strings.h"
#include "demangle/demangle.h"
#include "effects/signatures.h"
#include "effects/value_types.h"
#include "steps/copies/copy_functions.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

bool zp_prover_is_copy(zp_prover *prover, LLVMValueRef function) {
    uint32_t *known = zp_map_at(&prover->copy_functions, (uintptr_t)function);
    if (!*known)
        *known =
            1 + (LLVMCountParams(function) == 2 && zp_copies_owner(&prover->classes, function));
    return *known - 1;
}

LLVMValueRef zp_destructor_of_copies(zp_prover *prover, LLVMValueRef function) {
    LLVMValueRef found = zp_destructor_beside(prover->unit->module, function);
    if (found && LLVMIsAGlobalAlias(found)) found = zp_ir_without_casts(LLVMAliasGetAliasee(found));
    return found ? LLVMIsAFunction(found) : NULL;
}

static unsigned doubts_of_side_effects(const zp_summary *summary, uint32_t forbidden) {
    forbidden |= ZP_PLACE(GLOBALS) | ZP_PLACE(ANYTHING) | ZP_PLACE(OUTPUT);
    for (int kind = 0; kind < ZP_WRITE_KINDS; kind++)
        if (kind != ZP_WRITE_RELEASE && summary->writes[kind] & forbidden) return ZP_DOUBT_REFUTED;
    return summary->calls_unseen ? ZP_DOUBT_UNSEEN : 0;
}

static bool runs_users_destructor(zp_effects *effects, zp_body *body) {
    if (!body || body->visit == effects->visit) return false;
    body->visit = effects->visit;
    LLVMMetadataRef entry = LLVMGetSubprogram(body->function);
    if (!body->is_system && zp_is_destructor(body->function) &&
        (!entry || zp_llvm_debug_special_member(entry)))
        return true;
    for (size_t i = 0; i < body->steps.count; i++)
        if (runs_users_destructor(effects, body->steps.items[i].callee)) return true;
    return false;
}

/* A destructor may write through a pointer that the copy has from its source. */
static bool touches_what_is_shared(zp_effects *effects, const zp_summary *copy,
                                   zp_body *destructor) {
    uint32_t held = copy->holds[zp_argument_at(0)] | copy->holds[zp_argument_at(0) + 1] |
                    copy->holds[ZP_AT_FRESH];
    const uint32_t *writes = destructor->summary.writes;
    if (!(held & zp_argument_whole(1)) ||
        !((writes[ZP_WRITE_ANY] | ZP_FIELD_WRITES(writes)) & zp_argument_object(0) << 1))
        return false;
    effects->visit++;
    return runs_users_destructor(effects, destructor);
}

/* A copy that writes to its source counts or registers itself there. */
unsigned zp_doubts_of_copying(zp_prover *prover, LLVMValueRef function) {
    const zp_summary *copy = &zp_body_of(&prover->effects, function)->summary;
    unsigned doubts = doubts_of_side_effects(copy, zp_argument_whole(1));
    LLVMValueRef destructor = zp_destructor_of_copies(prover, function);
    if (!destructor) return doubts;
    zp_body *destroying = zp_body_of(&prover->effects, destructor);
    if (touches_what_is_shared(&prover->effects, copy, destroying)) return ZP_DOUBT_REFUTED;
    return doubts | doubts_of_side_effects(&destroying->summary, 0);
}

static bool is_assignment(const char *name) {
    if (strncmp(name, "_Z", 2) != 0) return strcmp(name, "operator=") == 0;
    char *base = strstr(name, "aS") ? zp_demangle(name, ZP_DEMANGLE_BASE_NAME).text : NULL;
    bool is_so = base && strcmp(base, "operator=") == 0;
    free(base);
    return is_so;
}

static bool moves(LLVMMetadataRef class, bool assigns);

/* These declare a move, which is only as good as that of the values in them. */
static bool wraps_what_stays(LLVMMetadataRef class, bool assigns) {
    const char *name = zp_llvm_debug_node(class).name;
    if (!zp_list_has(" pair tuple optional variant ", name, strcspn(name, "<"))) return false;
    LLVMMetadataRef each;
    for (unsigned i = 0; zp_llvm_debug_template_argument(class, i, &each); i++) {
        LLVMMetadataRef value = zp_class_behind(each);
        if (value && zp_debug_destructor_of(value) != ZP_DESTRUCTOR_TRIVIAL &&
            (zp_type_is_const(each) || !moves(value, assigns)))
            return true;
    }
    return false;
}

/* A class that declares a destructor or a way to copy gets no move from the compiler. A const
 * member is copied even by a move that is declared. */
static bool moves(LLVMMetadataRef class, bool assigns) {
    if (LLVMDITypeGetFlags(class) & LLVMDIFlagTypePassByValue) return true;
    if (zp_class_is_standard(class) && wraps_what_stays(class, assigns)) return false;
    if (zp_class_is_standard(class) && (LLVMDITypeGetFlags(class) & LLVMDIFlagFwdDecl)) return true;
    if (LLVMDITypeGetFlags(class) & LLVMDIFlagFwdDecl) return false;
    bool is_declared = false, is_implicit = true, parts_move = true;
    LLVMMetadataRef each;
    for (unsigned i = 0; (each = zp_llvm_debug_element(class, i)); i++) {
        zp_debug_node member = zp_llvm_debug_node(each);
        zp_special_member special = zp_llvm_debug_special_member(each);
        is_declared |= special == ZP_SPECIAL_MOVE && is_assignment(member.name) == assigns;
        is_implicit &= special == ZP_SPECIAL_NONE;
        LLVMMetadataRef part =
            member.kind == ZP_DEBUG_FIELD ? zp_debug_class_in(member.base) : NULL;
        if (!part || zp_debug_destructor_of(part) == ZP_DESTRUCTOR_TRIVIAL) continue;
        if (zp_type_is_const(member.base)) return false;
        parts_move = parts_move && moves(part, assigns);
    }
    return is_declared || (is_implicit && parts_move);
}

bool zp_class_moves_instead(LLVMMetadataRef class, LLVMValueRef function) {
    return moves(class, !zp_is_constructor(function));
}

bool zp_copies_whole(LLVMValueRef copy, zp_debug_variable variable) {
    LLVMMetadataRef class = zp_class_behind(variable.type);
    LLVMValueRef function = zp_called_function(copy);
    if (zp_is_member_of_string(function))
        return strncmp(zp_llvm_debug_node(class).name, "basic_string<", strlen("basic_string<")) ==
               0;
    LLVMMetadataRef copied = zp_debug_class_of(function);
    if (copied) return copied == class;
    char *scope = zp_demangle(zp_ir_name(function), ZP_DEMANGLE_BASE_NAME).text;
    const char *name = zp_llvm_debug_node(class).name;
    bool is_same = scope && strlen(scope) == strcspn(name, "<") && zp_starts_with(name, scope);
    free(scope);
    return is_same;
}

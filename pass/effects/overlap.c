/* A *root* is a way into a function's shared memory: the globals, or one argument. What is reached
 * from one root is taken to overlap, but for members that are apart. What is reached from two is
 * looked at again in each caller that this module has. */
#include "overlap.h"

#include "abi/copy_proofs.h"
#include "containers/strings.h"
#include "signatures.h"
#include "source/source.h"
#include "value_types.h"

/* How many calls one question may look at. */
#define CALL_BUDGET 48

#define HARMLESS (ZP_PLACE(OUTPUT) | ZP_PLACE(VTABLES))

zp_debug_variable zp_parameter_by_value(LLVMValueRef argument) {
    zp_debug_variable variable = zp_llvm_variable_at(argument);
    for (LLVMUseRef use = LLVMGetFirstUse(argument); use && !variable.type;
         use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 1)))
            variable = zp_llvm_variable_behind(LLVMGetOperand(user, 1));
    }
    return variable.argument && zp_class_behind(variable.type) ? variable
                                                               : (zp_debug_variable){.name = ""};
}

zp_places zp_lent_places(const zp_body *body) {
    return zp_reach(body, body->holds[ZP_AT_UNSEEN]);
}

zp_places zp_shared_places(zp_effects *effects, const zp_body *body) {
    zp_places roots = ZP_PLACE(GLOBALS) | ZP_PLACE(ANYTHING);
    for (unsigned i = 0; i < LLVMCountParams(body->function); i++) {
        LLVMValueRef argument = LLVMGetParam(body->function, i);
        zp_places object = zp_places_of(body, argument) & ~(zp_places)body->new_objects;
        LLVMMetadataRef type = object ? zp_parameter_by_value(argument).type : NULL;
        if (!type)
            roots |= object;
        else if (zp_holding_of(&effects->holdings, type) < ZP_HOLDS_OWN)
            roots |= object << 1;
    }
    return zp_reach(body, roots) & ~(zp_places)(ZP_PLACE(UNSEEN) | HARMLESS);
}

static zp_places members_of(const zp_body *body, unsigned at) {
    zp_places places = 0;
    for (size_t i = 0; i < body->members.count; i++)
        if (zp_argument_at(body->members.items[i].argument) == at)
            places |= (zp_places)3 << body->members.items[i].at;
    return places;
}

static bool are_in_different_members(const zp_body *body, unsigned at, zp_places one,
                                     zp_places other) {
    zp_places members = members_of(body, at);
    zp_places rest =
        (zp_places)1 << at | zp_reach(body, (zp_places)2 << at | (body->holds[at] & ~members));
    if (!members || (one | other) & rest) return false;
    for (size_t i = 0; i < body->members.count; i++) {
        zp_places member = zp_reach(body, (zp_places)1 << body->members.items[i].at);
        if (member & one && member & other) return false;
    }
    return true;
}

/* The part of the root at `at` that `places` touch, as a summary would name it. */
static uint32_t part_of_root(const zp_body *body, zp_places shared, unsigned at, zp_places places) {
    uint32_t whole = at == ZP_AT_GLOBALS ? ZP_PLACE(GLOBALS) : 3U << at;
    uint32_t part = zp_places_outside(body, places) & whole;
    zp_places beyond = zp_reach(body, whole & shared) & ~(whole | members_of(body, at));
    if (places & beyond) part |= at == ZP_AT_GLOBALS ? whole : 2U << at;
    return part;
}

typedef struct {
    zp_effects *effects;
    const zp_body *first;
    int budget;
} question;

static unsigned overlap(question *asked, zp_body *body, zp_places source, zp_places written);

static unsigned overlap_at_calls(question *asked, LLVMValueRef callee, uint32_t source,
                                 uint32_t written) {
    unsigned doubts = LLVMGetLinkage(callee) == LLVMInternalLinkage ? 0 : ZP_DOUBT_ALIAS;
    for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMGetUser(use);
        if (LLVMIsAGlobalAlias(call)) {
            doubts |= overlap_at_calls(asked, call, source, written);
        } else if (zp_ir_callee(call) != callee || asked->budget-- <= 0) {
            doubts |= ZP_DOUBT_ALIAS;
        } else {
            zp_body *caller =
                zp_body_of(asked->effects, LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)));
            unsigned found = caller->has_contract
                                 ? ZP_DOUBT_ALIAS
                                 : overlap(asked, caller, zp_places_at_call(caller, call, source),
                                           zp_places_at_call(caller, call, written));
            /* No entry lists the unseen functions of a caller, so nothing can clear that doubt. */
            doubts |= (found & ZP_DOUBT_REFUTED) | (found ? ZP_DOUBT_ALIAS : 0);
        }
        if (doubts & ZP_DOUBT_REFUTED) break;
    }
    return doubts;
}

/* A static function in a header has other callers in each file that includes it. */
static bool is_in_header(const zp_unit *unit, LLVMValueRef function) {
    zp_source_function source;
    zp_source_describe(unit, function, &source);
    return strcmp(zp_base_name(source.file), zp_base_name(zp_unit_source_file(unit))) != 0;
}

static unsigned next_root(unsigned at) {
    return at == ZP_AT_GLOBALS ? ZP_AT_ARGUMENTS : at + 2;
}

static unsigned overlap(question *asked, zp_body *body, zp_places source, zp_places written) {
    source &= ~(zp_places)HARMLESS;
    written &= ~(zp_places)HARMLESS;
    if (source & written & ~(zp_places)ZP_PLACE(UNSEEN)) return ZP_DOUBT_REFUTED;
    zp_places shared = zp_shared_places(asked->effects, body);
    zp_places lent = zp_lent_places(body) | ZP_PLACE(UNSEEN);
    unsigned doubts = 0;
    if (source & lent && written & (shared | ZP_PLACE(UNSEEN))) doubts = ZP_DOUBT_UNSEEN;
    if ((written & ZP_PLACE(UNSEEN) && source & shared) ||
        (source & ZP_PLACE(UNSEEN) && written & (shared | lent)))
        doubts = ZP_DOUBTS_OF_UNSEEN;
    source &= shared;
    written &= shared;
    if (!source || !written) return doubts;
    if ((source | written) & ZP_PLACE(ANYTHING)) return ZP_DOUBT_REFUTED;

    uint32_t in_roots = 0;
    for (unsigned at = ZP_AT_GLOBALS; at < ZP_SUMMARY_PLACES; at = next_root(at))
        in_roots |= part_of_root(body, shared, at, written);
    for (unsigned at = ZP_AT_GLOBALS; at < ZP_SUMMARY_PLACES; at = next_root(at)) {
        uint32_t part = part_of_root(body, shared, at, source);
        uint32_t own = at == ZP_AT_GLOBALS ? ZP_PLACE(GLOBALS) : 3U << at;
        if (!part) continue;
        if (in_roots & own && !are_in_different_members(body, at, source, written))
            return ZP_DOUBT_REFUTED;
        if (!(in_roots & ~own)) continue;
        doubts |= overlap_at_calls(asked, body->function, part, in_roots & ~own);
        if (body == asked->first && is_in_header(asked->effects->unit, body->function))
            doubts |= ZP_DOUBT_ALIAS;
    }
    return doubts;
}

unsigned zp_overlap(zp_effects *effects, zp_body *body, zp_places source, zp_places written) {
    return overlap(&(question){effects, body, CALL_BUDGET}, body, source, written);
}

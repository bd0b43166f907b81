/* What debug information says about how a type's objects hold their memory. */
#ifndef ZP_PASS_EFFECTS_VALUE_TYPES_H
#define ZP_PASS_EFFECTS_VALUE_TYPES_H

#include "containers/map.h"
#include "ir/ir.h"

typedef enum {
    ZP_HOLDS_POINTERS, /* to memory that it may not own, for all that is known */
    ZP_HOLDS_SHARED,   /* a shared_ptr: a copy points to the same object as its source */
    ZP_HOLDS_OWN,      /* it owns all that it reaches: a struct of numbers, strings, containers */
    ZP_HOLDS_STANDARD, /* the same, and it has no class from outside std in it */
} zp_holding;

/* Remembers the answers. Set `module` and leave the rest zero. */
typedef struct {
    LLVMModuleRef module;
    zp_map answers;
    LLVMMetadataRef types; /* all of the module's, once they are needed */
    zp_map named_types;    /* a name's hash -> 1 + an index of those, or UINT32_MAX for several */
} zp_holdings;

/* `type` may be NULL. */
zp_holding zp_holding_of(zp_holdings *known, LLVMMetadataRef type);
void zp_holdings_free(zp_holdings *known);

/* The class that `type` is, behind typedefs and qualifiers; or NULL. */
LLVMMetadataRef zp_class_behind(LLVMMetadataRef type);

bool zp_class_is_standard(LLVMMetadataRef class);
bool zp_type_is_const(LLVMMetadataRef type);

/* The type of the member at that offset, if it is the only one there; or NULL. */
LLVMMetadataRef zp_member_type_at(LLVMMetadataRef class, uint64_t offset_bytes);

#endif

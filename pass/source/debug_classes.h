/* What debug information says about a C++ class. Any `class` here may be NULL, for unknown. */
#ifndef ZP_PASS_SOURCE_DEBUG_CLASSES_H
#define ZP_PASS_SOURCE_DEBUG_CLASSES_H

#include "ir/ir.h"

/* Set `unit` and leave the rest zero. There is nothing to release. */
typedef struct {
    zp_unit *unit;
    LLVMMetadataRef typedefs; /* all of the module's, once they are needed */
} zp_classes;

/* The class that a member function belongs to, or NULL. */
LLVMMetadataRef zp_debug_class_of(LLVMValueRef function);

typedef enum {
    ZP_DESTRUCTOR_TRIVIAL,
    ZP_DESTRUCTOR_UNKNOWN, /* the class, or a part of it, is only declared in this module */
    ZP_DESTRUCTOR_NON_TRIVIAL,
} zp_destructor;

zp_destructor zp_debug_destructor_of(LLVMMetadataRef class);

/* Whether the class or a part of it declares a move constructor or a move assignment. */
bool zp_debug_class_moves(LLVMMetadataRef class);

/* The class that `type` is, behind any typedefs, qualifiers and array bounds; or NULL. */
LLVMMetadataRef zp_debug_class_in(LLVMMetadataRef type);

/* The shortest alias that the source has for the class outside any class or function, such as
 * "json"; or NULL. */
const char *zp_debug_class_alias(zp_classes *classes, LLVMMetadataRef class);

#endif

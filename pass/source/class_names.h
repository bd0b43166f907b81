/* A class's name as a person would write it, where the compiler spells out every default. */
#ifndef ZP_PASS_SOURCE_CLASS_NAMES_H
#define ZP_PASS_SOURCE_CLASS_NAMES_H

#include "debug_classes.h"

/* Fills `name` from the demangled `spelling`, which it overwrites. `class` is the class's debug
 * information, or NULL. */
void zp_class_name(zp_classes *classes, char *spelling, LLVMMetadataRef class, char *name,
                   size_t name_bytes);

#endif

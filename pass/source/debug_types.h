/* The source's types of values, in IR that has not been optimized. NULL is unknown, or void. */
#ifndef ZP_PASS_SOURCE_DEBUG_TYPES_H
#define ZP_PASS_SOURCE_DEBUG_TYPES_H

#include "ir/ir.h"

/* Whether `type` is a pointer. If so, `*element` is the type of the objects that it points to. */
bool zp_type_points_to(LLVMMetadataRef type, LLVMMetadataRef *element);

/* The declared type of the pointer that is stored at `address`. */
LLVMMetadataRef zp_type_of_pointer_at(const zp_unit *unit, LLVMValueRef address);

/* Spells how `address` is reached from an extern variable, of which a module has no debug type, as
 * abi/type_sites.h has it. Fails if it is reached from anything else, or if `text` is too short. */
bool zp_type_spell_extern_place(const zp_unit *unit, LLVMValueRef address, char *text,
                                size_t capacity);

/* The type of the objects that fill `length_bytes` from `address` on. 0 is an unknown length. */
LLVMMetadataRef zp_type_of_objects_at(const zp_unit *unit, LLVMValueRef address,
                                      uint64_t length_bytes);

/* Index 0 is the result, and the parameters follow. */
LLVMMetadataRef zp_type_in_signature(LLVMValueRef function, unsigned index);

typedef struct {
    char name[4096]; /* with its scopes, and without typedefs unless it has no other name */
    uint64_t size_bytes;
    unsigned line;
} zp_element_type;

/* Describes `type` without its qualifiers and array bounds. Fails for void or too long a name. */
bool zp_type_describe_element(LLVMMetadataRef type, zp_element_type *element);

#endif

/* What a function's symbol says about it. This needs neither its body nor debug information. */
#ifndef ZP_PASS_EFFECTS_SIGNATURES_H
#define ZP_PASS_EFFECTS_SIGNATURES_H

#include "ir/ir.h"

#define ZP_SIGNATURE_LIMIT 32

typedef enum {
    ZP_PASSED_UNKNOWN,
    ZP_PASSED_RESULT,   /* the place for a result that is returned in memory */
    ZP_PASSED_VALUE,    /* which may be an iterator, or an object that the caller has copied */
    ZP_PASSED_CONST,    /* a pointer or a reference to const */
    ZP_PASSED_MUTABLE,  /* any other pointer or reference */
    ZP_PASSED_STREAM,   /* a reference to a standard stream */
    ZP_PASSED_CALLBACK, /* a pointer to a function */
} zp_passing;

typedef struct {
    uint8_t of_argument[ZP_SIGNATURE_LIMIT]; /* a zp_passing for each argument in IR */
    int this_argument;                       /* or -1 */
} zp_signature;

zp_signature zp_signature_of(LLVMValueRef function);

static inline zp_passing zp_passing_of(const zp_signature *signature, unsigned argument) {
    return argument < ZP_SIGNATURE_LIMIT ? signature->of_argument[argument] : ZP_PASSED_UNKNOWN;
}

/* The function that `instruction` calls directly or by an alias; or NULL. */
LLVMValueRef zp_called_function(LLVMValueRef instruction);

/* For a function that has a body and debug information. */
bool zp_has_this(LLVMValueRef function);

bool zp_returns_in_memory(LLVMValueRef function);
bool zp_is_standard(LLVMValueRef function);
bool zp_is_constructor(LLVMValueRef function);
bool zp_is_destructor(LLVMValueRef function);
bool zp_is_member_of_string(LLVMValueRef function);
bool zp_is_member_of_stream(LLVMValueRef function);

/* Whether its name, without scopes or template arguments, is one of `names`, which have a space
 * before and after each. */
bool zp_is_named(LLVMValueRef function, const char *names);

/* Whether `list`, which has a space before and after each word, holds `word`. */
bool zp_list_has(const char *list, const char *word, size_t length);

#endif

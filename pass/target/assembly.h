/* What every processor's folder uses to write a probe's assembly and to read its results. */
#ifndef ZP_PASS_TARGET_ASSEMBLY_H
#define ZP_PASS_TARGET_ASSEMBLY_H

#include "ir/ir.h"

/* A macro's number as text. */
#define ZP_QUOTED(text) #text
#define ZP_AT(offset) ZP_QUOTED(offset)

#define ZP_CALL_STUB(probe) ZP_SYMBOL_PREFIX "call_" probe

/* Starts as {0}. */
typedef struct {
    char text[2048];
    size_t length;
} zp_assembly;

__attribute__((format(printf, 2, 3))) void zp_assembly_add(zp_assembly *code, const char *format,
                                                           ...);

/* The type of a probe that has `count` 64-bit results, from 2 to 6. */
LLVMTypeRef zp_words_type(zp_unit *unit, unsigned count);
LLVMValueRef zp_word_of(zp_unit *unit, LLVMValueRef words, unsigned index);

#endif

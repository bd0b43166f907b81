#include "assembly.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

void zp_assembly_add(zp_assembly *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    code->length += (size_t)vsnprintf(code->text + code->length, sizeof code->text - code->length,
                                      format, arguments);
    va_end(arguments);
    assert(code->length < sizeof code->text);
}

LLVMTypeRef zp_words_type(zp_unit *unit, unsigned count) {
    LLVMTypeRef fields[] = {unit->i64, unit->i64, unit->i64, unit->i64, unit->i64, unit->i64};
    return LLVMStructTypeInContext(unit->context, fields, count, false);
}

LLVMValueRef zp_word_of(zp_unit *unit, LLVMValueRef words, unsigned index) {
    return LLVMBuildExtractValue(unit->builder, words, index, "");
}

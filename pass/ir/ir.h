/* The module that a step works on, and short ways to read and write its IR.
 *
 * LLVM 14 has typed pointers and later versions do not. So steps hold every pointer as
 * `unit->pointer`, and the helpers here cast where 14 needs it. */
#ifndef ZP_PASS_IR_IR_H
#define ZP_PASS_IR_IR_H

#include "abi/probes.h"
#include "options.h"
#include "shim.h"

#include <stdio.h>

#define ZP_TABLE_SYMBOL ZP_SYMBOL_PREFIX "table"

typedef struct {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTypeRef nothing, i8, i32, i64, pointer;
    zp_options options;
    const struct zp_target *target; /* target/target.h */
} zp_unit;

void zp_unit_open(zp_unit *unit, LLVMModuleRef module);
void zp_unit_close(zp_unit *unit);

/* Fails the compile with "zprof: " and the message. */
__attribute__((format(printf, 2, 3))) void zp_unit_fail(zp_unit *unit, const char *format, ...);

/* Whether the optimizer will see this module again, at link time. */
bool zp_unit_awaits_lto(const zp_unit *unit);

/* Whether the module defines or calls a function with a C++ symbol. */
bool zp_unit_is_cxx(const zp_unit *unit);

/* The file that is being compiled, as the command line has it. */
const char *zp_unit_source_file(const zp_unit *unit);

/* Adds `text` to a hash that is the same on every machine. */
uint64_t zp_ir_hash_text(uint64_t hash, const char *text);

/* Walking. A loop's body must not erase the item that it stands on. */

/* The first function from `function` on that has a body which is the program's and is not naked. */
LLVMValueRef zp_ir_probeable_from(LLVMValueRef function);

#define ZP_EACH_FUNCTION(function, unit)                                                           \
    for (LLVMValueRef function = zp_ir_probeable_from(LLVMGetFirstFunction((unit)->module));       \
         (function); (function) = zp_ir_probeable_from(LLVMGetNextFunction(function)))
#define ZP_EACH_BLOCK(block, function)                                                             \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block);                      \
         (block) = LLVMGetNextBasicBlock(block))
#define ZP_EACH_INSTRUCTION(instruction, block)                                                    \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); (instruction);                 \
         (instruction) = LLVMGetNextInstruction(instruction))

/* Reading. */

const char *zp_ir_name(LLVMValueRef value);
bool zp_ir_name_starts(LLVMValueRef value, const char *prefix);

/* Whether it is a call or an invoke. */
bool zp_ir_is_call(LLVMValueRef instruction);

/* The pointer that `value` is a cast of, or itself. */
LLVMValueRef zp_ir_without_casts(LLVMValueRef value);

/* The function or alias that `instruction` calls directly, or NULL. */
LLVMValueRef zp_ir_callee(LLVMValueRef instruction);

/* Attributes of a function, or of a call itself, by their names in IR such as "noinline". */
bool zp_ir_has_attribute(LLVMValueRef function_or_call, const char *name);
void zp_ir_add_attribute(zp_unit *unit, LLVMValueRef function_or_call, const char *name);
/* Whether `function` has the attribute "key"="value". */
bool zp_ir_has_setting(LLVMValueRef function, const char *key, const char *value);
void zp_ir_add_setting(zp_unit *unit, LLVMValueRef function, const char *key, const char *value);
/* The same for a number. A function without the attribute has 0. */
uint64_t zp_ir_number_setting(LLVMValueRef function, const char *key);
void zp_ir_add_number_setting(zp_unit *unit, LLVMValueRef function, const char *key,
                              uint64_t value);
/* Says that it returns, and touches no memory that the program can see. The optimizer then keeps
 * such calls and their order, and works around them as if they were not there. */
void zp_ir_make_unobservable(zp_unit *unit, LLVMValueRef function_or_call);
/* Lets `function` be unwound from any instruction. */
void zp_ir_add_unwind_table(zp_unit *unit, LLVMValueRef function);

/* Writing. */

/* Adds a line that holds these bytes to some module-level assembly. */
void zp_ir_write_bytes(FILE *assembly, const void *bytes, size_t size_bytes);

/* What a module adds to a section of debug data. Write to `assembly` between the two calls. If
 * nothing is written, the module gets no such section. */
typedef struct {
    FILE *assembly;
    char *text;
    size_t length;
    long empty_length;
} zp_section;

bool zp_section_open(zp_section *section, const char *name);
void zp_section_close(zp_section *section, zp_unit *unit);

/* Makes `global` hidden, and one per binary however many modules define it. */
void zp_ir_share_in_binary(zp_unit *unit, LLVMValueRef global);

/* The zeroed variable `name`, shared in the binary. Assembly may refer to it by name. */
LLVMValueRef zp_ir_binary_variable(zp_unit *unit, const char *name, size_t size_bytes);

/* The binary's zp_probe_table, whose symbol is ZP_TABLE_SYMBOL. */
LLVMValueRef zp_ir_table(zp_unit *unit);

/* A private constant copy of some bytes or of a text, as a pointer. */
LLVMValueRef zp_ir_constant(zp_unit *unit, const void *bytes, size_t size_bytes,
                            unsigned alignment);
LLVMValueRef zp_ir_string(zp_unit *unit, const char *text);

/* Defines the function `name`, shared in the binary, whose whole body is `assembly`, with each $
 * doubled, and with .cfi directives if it moves the stack. Pass any symbol that only the assembly
 * names to zp_llvm_keep. Moves the builder. */
LLVMValueRef zp_ir_assembly_function(zp_unit *unit, const char *name, LLVMTypeRef type,
                                     const char *assembly);

#define ZP_PROBE_ARGUMENT_LIMIT 4

/* Builds a piece of inline assembly that is unobservable, as above. If it `makes_calls`, the
 * function keeps no data below its stack pointer. */
LLVMValueRef zp_ir_build_probe(zp_unit *unit, LLVMTypeRef result, const char *assembly,
                               const char *constraints, LLVMValueRef *arguments, unsigned count,
                               bool makes_calls);

/* Puts the builder before `instruction`, with its source location. */
void zp_ir_build_before(zp_unit *unit, LLVMValueRef instruction);

#endif

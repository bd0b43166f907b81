/* The few things that LLVM's C API lacks, as plain C functions. plugin.cpp defines them. */
#ifndef ZP_PASS_IR_SHIM_H
#define ZP_PASS_IR_SHIM_H

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>

/* Fails the compile with `message`, once the pass has returned. */
void zp_llvm_report_error(LLVMModuleRef module, const char *message);

/* Keeps `global` from the optimizer, at link time too. The linker may still collect it. */
void zp_llvm_keep(LLVMModuleRef module, LLVMValueRef global);

/* Runs `function` at load time, once per binary if it is in a comdat. Lower priorities go first. */
void zp_llvm_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority);

/* Changes what a call or invoke calls, and nothing else about it. */
void zp_llvm_set_callee(LLVMValueRef call, LLVMValueRef callee);

/* Moves `first` and all after it to a new block, which the old one jumps to. */
LLVMBasicBlockRef zp_llvm_split_block(LLVMValueRef first);

bool zp_llvm_is_musttail(LLVMValueRef instruction);

/* Whether a piece of inline assembly has no instructions. */
bool zp_llvm_assembly_is_empty(LLVMValueRef assembly);

/* Keeps the caller's frame on the stack during `call`, unless the source demands a tail call. */
void zp_llvm_forbid_tail_call(LLVMValueRef call);

/* A tag is a name that starts with "zprof.". From a call it passes to each instruction that touches
 * memory and is inlined in its place. The optimizer may drop a tag, but never acts on one. */
void zp_llvm_add_tag(LLVMValueRef call, const char *tag);
bool zp_llvm_has_tag(LLVMValueRef instruction, const char *tag);

/* A copy of `function` that is local to the module, and has `suffix` after its name. It is made on
 * the first request, and keeps the tags. */
LLVMValueRef zp_llvm_local_clone(LLVMValueRef function, const char *suffix);

/* Under -gline-tables-only, makes the function's symbol its name in the debug information. */
void zp_llvm_name_line_table_entry(LLVMValueRef function);

/* The file of the module's debug information; NULL if there is none, or it has checksums. */
LLVMMetadataRef zp_llvm_main_debug_file(LLVMModuleRef module);

/* Fills 16 bytes. Returns false unless `path` is a regular file that can be read. */
bool zp_llvm_file_md5(const char *path, unsigned char *digest);

/* Gives `*call` a landing pad of its own, from which an exception goes on as it would have. A call
 * is replaced by an invoke. Returns the instruction before which the pad's work belongs. */
LLVMValueRef zp_llvm_add_cleanup(LLVMValueRef *call);

/* Whether `member`, which may be any node, takes an rvalue reference to its own class. */
bool zp_llvm_debug_is_move(LLVMMetadataRef member);

typedef enum {
    ZP_SPECIAL_NONE, /* or one that the compiler declared */
    ZP_SPECIAL_MOVE,
    ZP_SPECIAL_OTHER, /* a copy constructor, a copy assignment or a destructor */
} zp_special_member;

/* `member` may be any element of a class. */
zp_special_member zp_llvm_debug_special_member(LLVMMetadataRef member);

/* Whether the class of a member function has an overload of it that differs by taking an rvalue
 * reference at `position`, where `this` is 0. */
bool zp_llvm_debug_has_rvalue_twin(LLVMValueRef function, unsigned position);

/* A list of all the types in the module's debug information, for zp_llvm_debug_element. */
LLVMMetadataRef zp_llvm_debug_types(LLVMModuleRef module, bool typedefs_only);

/* Whether `test` holds for any block of `function` that is part of a cycle. */
bool zp_llvm_any_block_in_loop(LLVMValueRef function, bool (*test)(LLVMBasicBlockRef block));

typedef enum {
    ZP_DEBUG_OTHER,
    ZP_DEBUG_SCALAR,
    ZP_DEBUG_ALIAS,   /* a typedef, or a qualifier */
    ZP_DEBUG_POINTER, /* or a reference */
    ZP_DEBUG_ARRAY,
    ZP_DEBUG_RECORD,
    ZP_DEBUG_FIELD, /* a member or a base class that has a fixed offset */
    ZP_DEBUG_FUNCTION,
    ZP_DEBUG_NAMESPACE,
} zp_debug_kind;

typedef struct {
    zp_debug_kind kind;
    LLVMMetadataRef self, base, scope;
    const char *name; /* never NULL; mangled, for a function that has such a name */
    uint64_t size_bytes, offset_bytes;
    unsigned line;
    bool is_const; /* it is that qualifier */
} zp_debug_node;

/* These three take NULL, and give NULL for what is not there. */
zp_debug_node zp_llvm_debug_node(LLVMMetadataRef node);
/* A member of a record, or the result and then the parameters of a signature. */
LLVMMetadataRef zp_llvm_debug_element(LLVMMetadataRef node, unsigned index);
LLVMMetadataRef zp_llvm_debug_signature(LLVMValueRef function);

/* The type that a class template has for an argument. Returns false past the last. `*type` is NULL
 * for void and for an argument that is no type. The arguments of a pack count one by one. */
bool zp_llvm_debug_template_argument(LLVMMetadataRef class_type, unsigned index,
                                     LLVMMetadataRef *type);

typedef struct {
    LLVMMetadataRef type; /* NULL if there is no such variable */
    const char *name;     /* never NULL */
    unsigned line;
    unsigned argument; /* a parameter's position from 1, where `this` counts too; otherwise 0 */
} zp_debug_variable;

/* The variable that is at `address`: a stack slot, a global, or an object passed by value. */
zp_debug_variable zp_llvm_variable_at(LLVMValueRef address);
/* The parameter whose address is kept in `slot`, as clang 17 and later describe such an object. */
zp_debug_variable zp_llvm_variable_behind(LLVMValueRef slot);

/* How far a getelementptr goes. An index that is not constant counts as 0. */
typedef struct {
    LLVMTypeRef source;
    uint64_t source_bytes;
    int64_t outer_bytes;  /* by its first index, over whole objects */
    uint64_t inner_bytes; /* by the others, inside one */
    bool is_outer_constant, is_constant;
} zp_gep_steps;

zp_gep_steps zp_llvm_gep_steps(LLVMModuleRef module, LLVMValueRef gep);

#endif

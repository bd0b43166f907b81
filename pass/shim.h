/* The few things that LLVM's C API lacks, as plain C functions. plugin.cpp defines them. */
#ifndef ZP_PASS_SHIM_H
#define ZP_PASS_SHIM_H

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

bool zp_llvm_is_musttail(LLVMValueRef instruction);

/* Keeps the caller's frame on the stack during `call`, unless the source demands a tail call. */
void zp_llvm_forbid_tail_call(LLVMValueRef call);

/* Returns the readable form of a C++ symbol, which the caller frees, or NULL. */
char *zp_llvm_demangle(const char *symbol);

/* Whether `test` holds for any block of `function` that is part of a cycle. */
bool zp_llvm_any_block_in_loop(LLVMValueRef function, bool (*test)(LLVMBasicBlockRef block));

#endif

/* The pass visits each module twice, and each kind of probe is a step of one visit or of both. */
#ifndef ZP_PASS_PIPELINE_H
#define ZP_PASS_PIPELINE_H

#include <llvm-c/Types.h>

typedef enum {
    ZP_STAGE_EARLY, /* the code as clang wrote it: nothing is inlined or in registers yet */
    ZP_STAGE_LATE,  /* after the optimizer, though link-time optimization may follow */
} zp_stage;

/* Runs the steps of `stage`, unless the module has already been through it. */
void zp_pipeline_run(LLVMModuleRef module, zp_stage stage);

#endif

/* Runs the call-frame instructions of one function, up to an address. */
#ifndef ZP_AGENT_FRAME_PROGRAM_H
#define ZP_AGENT_FRAME_PROGRAM_H

#include "core/unwind/reader.h"
#include "core/unwind/registers.h"
#include "core/unwind/rule.h"

typedef struct {
    zp_reader common, own; /* the instructions of the CIE and of the FDE */
    uint64_t code_factor, data_factor, return_column;
    uintptr_t function;
} zp_frame_program;

zp_rule zp_frame_program_rule(const zp_frame_program *program, uintptr_t address);

/* Turns `frame` into its caller's, or returns false and leaves it. */
bool zp_frame_program_unwind(const zp_frame_program *program, uintptr_t address,
                             zp_registers *frame);

#endif

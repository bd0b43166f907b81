/* The pass's support for x86-64. No other folder knows its instructions or registers. */
#ifndef ZP_PASS_X86_64_X86_64_H
#define ZP_PASS_X86_64_X86_64_H

#include "target/target.h"

extern const zp_target zp_x86_64_target;

/* Its parts. */
extern const zp_target_calls zp_x86_64_calls;
extern const zp_target_quick_calls zp_x86_64_quick_calls;
extern const zp_target_copies zp_x86_64_copies;

#endif

/* What the stored source of a function says about whether it is an allocator's wrapper. */
#ifndef ZP_ANALYSIS_COSTS_WRAPPER_TEXT_H
#define ZP_ANALYSIS_COSTS_WRAPPER_TEXT_H

#include <ecoprof.h>

/* The ECOPROF_FUNCTION_GIVES_ flag that its first line suggests, or 0 if that does not tell. */
uint32_t zp_declared_result(const ecoprof *profile, const ecoprof_function *function);

typedef enum {
    ZP_CALL_UNCLEAR,
    ZP_CALL_HANDS_ON, /* a parameter gives the size, and the block is only checked and returned */
    ZP_CALL_CHOOSES_SIZE, /* the size is a number or a sizeof, and no parameter has a part in it */
} zp_call_reading;

/* Whether the frame allocates objects of every kind: a size_t parameter alone gives the size, and
 * the function only fills in the header that they share, and returns it. */
bool zp_call_makes_any_object(const ecoprof *profile, const ecoprof_frame *frame);

/* Reads the call that the frame makes. */
zp_call_reading zp_read_call(const ecoprof *profile, const ecoprof_frame *frame);

#endif

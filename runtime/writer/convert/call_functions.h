/* The profile's frames for the functions that have call probes. */
#ifndef ZP_WRITER_CALL_FUNCTIONS_H
#define ZP_WRITER_CALL_FUNCTIONS_H

#include "writer/convert/steps.h"

typedef struct {
    zp_map frames; /* by a function's number in the recording */
    bool has_main;
} zp_call_functions;

/* A function that the profile already has from a sample or an allocation keeps its one row, so call
 * this after those steps. The caller frees the map. */
zp_call_functions zp_call_functions_read(zp_conversion *self);

#endif

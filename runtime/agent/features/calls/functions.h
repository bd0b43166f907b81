/* Numbers for probed functions, from 1, and their names in the recording. Free of locks. */
#ifndef ZP_AGENT_CALL_FUNCTIONS_H
#define ZP_AGENT_CALL_FUNCTIONS_H

#include "abi/calls.h"
#include "base/system.h"

#define ZP_CALL_FUNCTION_LIMIT (1u << 18)

bool zp_call_functions_start(void);

/* Keeps a copy that outlives dlclose and fork. Returns 0 if there is no room. */
uint32_t zp_call_function_number(const zp_call_function *function);

const zp_call_function *zp_call_function_at(uint32_t number);

/* Describes it in this process's recording, unless that is done. Fails if there is no room. */
bool zp_call_function_record_once(uint32_t number);

#endif

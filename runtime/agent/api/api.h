/* The agent's side of zprof.h. */
#ifndef ZP_AGENT_API_H
#define ZP_AGENT_API_H

#include "base/system.h"

#include <zprof.h>

ZP_INTERNAL const struct zprof_functions_ zp_api;

#endif

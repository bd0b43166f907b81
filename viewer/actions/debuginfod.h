/* Fetches debug files and sources from the servers in DEBUGINFOD_URLS. */
#ifndef ZP_ACTIONS_DEBUGINFOD_H
#define ZP_ACTIONS_DEBUGINFOD_H

#include <zprof_writer.h>

/* Sets `fetch` and its context, if any server is named. Fails if libdebuginfod is not installed. */
bool zp_debuginfod_connect(zp_symbol_places *places, ecoprof_error *error);
void zp_debuginfod_disconnect(zp_symbol_places *places);

#endif

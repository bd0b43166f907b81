/* One debug run with profiling: the proxy, and what zprof does as messages pass through it. */
#ifndef ZP_DAP_SERVER_H
#define ZP_DAP_SERVER_H

/* `adapter_words` is the adapter's command line, or is empty for the lldb-dap on PATH. Says what
 * went wrong, and returns the status to exit with. */
int zp_dap_serve(char *const *adapter_words);

#endif

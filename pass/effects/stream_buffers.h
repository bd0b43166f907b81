/* A stream that was given a buffer, as by pubsetbuf or setvbuf, writes to it whenever it is used.
 *
 * Streams are not told apart. So in a module that gives one a buffer which may belong to a string
 * or a container, the buffer counts as shared memory, and any use of a stream may write that. */
#ifndef ZP_PASS_EFFECTS_STREAM_BUFFERS_H
#define ZP_PASS_EFFECTS_STREAM_BUFFERS_H

#include "summary.h"

bool zp_module_lends_stream_buffer(LLVMModuleRef module);

/* Widens the contract of `function` for such a module. */
void zp_allow_for_stream_buffers(LLVMValueRef function, zp_summary *summary);

#endif

#include "libc/streams.h"

#include <stdio_ext.h>

/* The open streams, newest first. */
extern FILE *_IO_list_all;
void _IO_list_lock(void);
void _IO_list_unlock(void);

void zp_streams_flush(void) {
    _IO_list_lock();
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain) {
        if (ftrylockfile(stream) != 0) continue;
        if (__fpending(stream)) fflush_unlocked(stream);
        funlockfile(stream);
    }
    _IO_list_unlock();
}

/* A message is built whole and written once, so that those of parallel compiles do not mix. */
#include "cli/messages.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "terminal/progress.h"

void zp_message_disarm(char *text) {
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++) {
        /* U+0080 to U+009F, which some terminals obey. */
        if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0) byte[0] = byte[1] = '?';
        if (*byte < ' ' || *byte == 0x7f) *byte = '?';
    }
}

void zp_say(const char *format, ...) {
    char line[2 * PATH_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);

    zp_message_disarm(line);
    zp_progress_stop();
    fprintf(stderr, "zprof: %s\n", line);
}

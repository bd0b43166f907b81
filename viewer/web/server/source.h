/* What the server needs of whatever gives it profiles. */
#ifndef ZP_WEB_SERVER_SOURCE_H
#define ZP_WEB_SERVER_SOURCE_H

#include "web/site.h"

/* Where the profiles come from: files, or a running process. */
typedef struct {
    /* Called whenever the page loads or reloads its data. Sets `content`,
     * which must last until the next call, and says if it differs from that of the last. */
    bool (*refresh)(void *context, zp_site_content *content);
    void *context;
    /* NULL for files. Carries out a command, and returns the state of the process in words, or NULL
     * if there is no such command. A failure fills `error`. `title` may be NULL. */
    const char *(*control)(void *context, const char *command, const char *title,
                           ecoprof_error *error);
    /* NULL for files. A new reading of the process, for ecoprof_free, or NULL with an error. */
    ecoprof *(*read)(void *context, ecoprof_error *error);
    zp_filters filters; /* for those readings */
} zp_profile_source;

#endif

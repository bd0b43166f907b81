/* libdebuginfod is loaded on need. Linking it would load libcurl and some thirty more libraries
 * into every `zprof cc` and `zprof run`. */
#include "actions/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/messages.h"
#include "containers/array.h"
#include "terminal/progress.h"

typedef struct {
    debuginfod_client *client;
    typeof(debuginfod_find_debuginfo) *find_debuginfo;
    typeof(debuginfod_find_source) *find_source;
    typeof(debuginfod_end) *end;
    bool has_failed;
} connection;

#define FIND(library, function) ((typeof(function) *)dlsym(library, #function))

static char *fetch(void *context, const char *build_id, const char *source) {
    connection *self = context;
    zp_progress_show("asking debuginfod for %s", source ? source : build_id);
    const unsigned char *id = (const unsigned char *)build_id;
    char *path = NULL;
    int fd = source ? self->find_source(self->client, id, 0, source, &path)
                    : self->find_debuginfo(self->client, id, 0, &path);
    if (fd >= 0) {
        close(fd);
        return path;
    }
    if (fd != -ENOENT && !self->has_failed)
        zp_say("debuginfod failed: %s; check DEBUGINFOD_URLS", strerror(-fd));
    self->has_failed |= fd != -ENOENT;
    return NULL;
}

bool zp_debuginfod_connect(zp_symbol_places *places, ecoprof_error *error) {
    const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!servers || !servers[strspn(servers, " ")]) return true;
    void *library = dlopen(DEBUGINFOD_SONAME, RTLD_NOW);
    debuginfod_client *client = library ? FIND(library, debuginfod_begin)() : NULL;
    if (!client)
        return ecoprof_fail(error, "DEBUGINFOD_URLS is set, but " DEBUGINFOD_SONAME " cannot be "
                                   "loaded; install libdebuginfod1, or unset it");
    connection *self = zp_allocate(1, sizeof *self);
    *self =
        (connection){client, FIND(library, debuginfod_find_debuginfo),
                     FIND(library, debuginfod_find_source), FIND(library, debuginfod_end), false};
    places->fetch = fetch;
    places->context = self;
    return true;
}

void zp_debuginfod_disconnect(zp_symbol_places *places) {
    connection *self = places->context;
    if (self) self->end(self->client);
    free(self);
}

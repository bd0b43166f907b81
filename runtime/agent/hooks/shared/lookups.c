/* Waits in calls that a static program should not be made to link. */
#include "hooks/blocking.h"

#include <netdb.h>
#include <stdio.h>

ZP_HOOK_BLOCKING(IO, int, getaddrinfo,
                 (const char *host, const char *service, const struct addrinfo *hints,
                  struct addrinfo **found),
                 (host, service, hints, found))
ZP_HOOK_BLOCKING(IDLE, int, pclose, (FILE * stream), (stream))
ZP_HOOK_BLOCKING(IDLE, int, system, (const char *command), (command))

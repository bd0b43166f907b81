/* From a request line to a route that is safe to keep: "GET /users/42?key=1 HTTP/1.1" becomes
 * "GET /users/:id". A route is always printable ASCII. */
#ifndef ZP_AGENT_ROUTE_H
#define ZP_AGENT_ROUTE_H

#include "base/text.h"

#define ZP_ROUTE_BYTES 160

/* `line` is the method and the target, or with `is_cut` only their start. Returns false if they are
 * not those of an HTTP request. */
bool zp_route_from(const char *line, size_t length, bool is_cut, zp_text *route);

/* The same for the name that a program gives a request, which may also be a bare path or URL. */
bool zp_route_from_name(const char *name, zp_text *route);

#endif

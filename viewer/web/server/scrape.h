/* The endpoints of Go's net/http/pprof, which Pyroscope's and Parca's collectors scrape:
 *
 *   /debug/pprof/profile?seconds=N      CPU time in the next N seconds, or 30
 *   /debug/pprof/heap, allocs, block    totals so far; with seconds=N, their change in that time */
#ifndef ZP_WEB_SERVER_SCRAPE_H
#define ZP_WEB_SERVER_SCRAPE_H

#include "web/server/http.h"
#include "web/server/source.h"

typedef struct {
    const zp_profile_source *source;
    size_t waiting_count; /* of those whose seconds are not over */
} zp_scrapes;

/* `rest` is what follows "/debug/pprof" in the path. */
zp_http_response zp_scrape(zp_scrapes *scrapes, const char *rest, const zp_http_request *request);

#endif

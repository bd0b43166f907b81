/* A scrape only reads the recording, so it neither stops nor signals the program. */
#include "web/server/scrape.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/combine/window.h"
#include "containers/array.h"
#include "export/pprof.h"
#include "system/clocks.h"
#include "web/server/responses.h"

#define DEFAULT_SECONDS 30
#define MOST_SECONDS 3600
/* Each holds a reading in memory. */
#define MOST_WAITING 16

#define ENDPOINTS "zprof serves /debug/pprof/profile?seconds=N, heap, allocs and block."

typedef struct {
    zp_scrapes *scrapes;
    const zp_pprof_kind *kind;
    ecoprof *earlier; /* NULL for the whole run */
    ecoprof *reading;
} scrape;

/* `go tool pprof` prints the text of a failure only if it has this header. */
static zp_http_response fail(unsigned status, const char *sentence) {
    return zp_with_header(zp_respond_text(status, sentence), "X-Go-Pprof", "1");
}

static void write_profile(const void *content, FILE *out) {
    const scrape *self = content;
    zp_selection selection = zp_select(self->reading, self->scrapes->source->filters);
    zp_pprof_write_kind(&selection, self->kind, out);
    zp_selection_free(&selection);
}

static zp_http_response answer(scrape *self) {
    const zp_profile_source *source = self->scrapes->source;
    ecoprof_error error;
    self->reading = source->read(source->context, &error);
    if (!self->reading) return fail(503, error.message);
    if (self->earlier) zp_window_narrow_to_change(self->reading, self->earlier);
    zp_http_response response = zp_respond_written("application/octet-stream", write_profile, self);
    ecoprof_free(self->reading);
    return response;
}

static zp_http_response finish(void *state, bool is_wanted) {
    scrape *self = state;
    zp_http_response response = is_wanted ? answer(self) : (zp_http_response){0};
    self->scrapes->waiting_count--;
    ecoprof_free(self->earlier);
    free(self);
    return response;
}

static zp_http_response answer_after(long seconds, zp_scrapes *scrapes, const zp_pprof_kind *kind) {
    if (scrapes->waiting_count == MOST_WAITING)
        return fail(429, "Too many scrapes are under way. Try again when one has ended.");
    int64_t due_ns = zp_now_ns() + seconds * ZP_NS_PER_SECOND;
    ecoprof_error error;
    ecoprof *earlier = scrapes->source->read(scrapes->source->context, &error);
    if (!earlier) return fail(503, error.message);
    scrape *self = zp_allocate(1, sizeof *self);
    *self = (scrape){scrapes, kind, .earlier = earlier};
    scrapes->waiting_count++;
    return (zp_http_response){.promise = {finish, self, due_ns}};
}

zp_http_response zp_scrape(zp_scrapes *scrapes, const char *rest, const zp_http_request *request) {
    if (!scrapes->source->read)
        return fail(404,
                    "Only `zprof ui --pid` can be scraped. For a file, use `zprof view --pprof`.");
    if (!*rest || strcmp(rest, "/") == 0) return zp_respond_text(200, ENDPOINTS);
    const zp_pprof_kind *kind = zp_pprof_kinds;
    while (kind->name && (rest[0] != '/' || strcmp(rest + 1, kind->endpoint) != 0)) kind++;
    if (!kind->name) return fail(404, "There is no such profile. " ENDPOINTS);
    const char *debug = zp_http_parameter(request, "debug");
    if (debug && *debug && strcmp(debug, "0") != 0)
        return fail(400, "There is no text form. Leave out debug=, or use `zprof view --pid`.");

    const char *text = zp_http_parameter(request, "seconds");
    if (!text || !*text)
        return kind->is_timed ? answer_after(DEFAULT_SECONDS, scrapes, kind)
                              : answer(&(scrape){scrapes, .kind = kind});
    char *end;
    long seconds = strtol(text, &end, 10);
    if (*end || seconds < 1 || seconds > MOST_SECONDS)
        return fail(400, "seconds must be a whole number from 1 to 3600.");
    return answer_after(seconds, scrapes, kind);
}

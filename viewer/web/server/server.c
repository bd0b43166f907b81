/* Routing. No path in a request ever reaches the file system. */
#include "web/server/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "containers/strings.h"
#include "web/html.h"
#include "web/server/access.h"
#include "web/server/http.h"
#include "web/server/listener.h"
#include "web/server/responses.h"
#include "web/server/scrape.h"

#define PAGE_PATH "/debug"
#define DATA_PATH PAGE_PATH "/data/"
#define CONTROL_PATH PAGE_PATH "/control/"
#define SCRAPE_PATH PAGE_PATH "/pprof"

struct zp_server {
    zp_profile_source source;
    zp_access access;
    zp_http *http;
    zp_scrapes scrapes;
    char *url;
    zp_site *site;
    /* Names the profiles as they are now, so that a page never mixes the parts of two. */
    char edition[48];
};

static void write_page(const void *nothing, FILE *out) {
    (void)nothing;
    zp_html_write_shell(out);
}

static void refresh(zp_server *server) {
    zp_site_content content;
    if (!server->source.refresh(server->source.context, &content) && server->site) return;
    content.is_served = true;
    zp_site_free(server->site);
    server->site = zp_site_create(content);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(server->edition, sizeof server->edition, "%ld.%09ld", now.tv_sec, now.tv_nsec);
}

static zp_http_response send_part(zp_server *server, const char *name, const char *edition) {
    if (!server->site || strcmp(name, "index") == 0) refresh(server);
    if (edition && strcmp(edition, server->edition) != 0)
        return zp_respond_text(409, "The profiles have changed.");
    zp_buffer bytes;
    if (!zp_site_part(server->site, name, &bytes))
        return zp_respond_text(404, "There is no such data.");
    return zp_with_header(zp_respond(200, "application/octet-stream", bytes.items, bytes.count),
                          "Zprof-Edition", server->edition);
}

/* Only a POST, since another site can cause a GET that has no Origin. */
static zp_http_response control(zp_server *server, const zp_http_request *request) {
    if (strcmp(request->method, "POST") != 0)
        return zp_with_header(zp_respond_text(405, "Send a command with POST."), "Allow", "POST");
    ecoprof_error error = {0};
    const char *state =
        server->source.control(server->source.context, request->path + strlen(CONTROL_PATH),
                               zp_http_parameter(request, "title"), &error);
    if (!state) return zp_respond_text(404, "There is no such command.");
    char *text = zp_format("%s\n%s\n", state, error.message);
    return zp_respond(200, "text/plain; charset=utf-8", text, strlen(text));
}

static zp_http_response handle(void *context, const zp_http_request *request) {
    zp_server *server = context;
    zp_credentials credentials = {zp_http_header(request, "Host"),
                                  zp_http_header(request, "Origin"),
                                  zp_http_header(request, "Authorization"),
                                  zp_http_parameter(request, "token"), request->socket};
    const char *refusal = zp_access_refusal(&server->access, credentials);
    if (refusal) return zp_respond_text(403, refusal);
    if (server->source.control && zp_starts_with(request->path, CONTROL_PATH))
        return control(server, request);
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return zp_with_header(zp_respond_text(405, "This server only shows profiles."), "Allow",
                              "GET, HEAD");
    if (strcmp(request->path, PAGE_PATH) == 0)
        return zp_respond_written("text/html; charset=utf-8", write_page, NULL);
    if (zp_starts_with(request->path, DATA_PATH))
        return send_part(server, request->path + strlen(DATA_PATH),
                         zp_http_parameter(request, "edition"));
    if (zp_starts_with(request->path, SCRAPE_PATH))
        return zp_scrape(&server->scrapes, request->path + strlen(SCRAPE_PATH), request);
    if (strcmp(request->path, "/") == 0 || strcmp(request->path, PAGE_PATH "/") == 0) {
        bool has_token = zp_access_is_token(&server->access, credentials.token);
        return zp_with_header(zp_respond_text(302, "The page is at " PAGE_PATH "."), "Location",
                              has_token ? strstr(server->url, PAGE_PATH "?") : PAGE_PATH);
    }
    return zp_respond_text(404, "There is nothing here. The page is at " PAGE_PATH ".");
}

zp_server *zp_server_start(zp_server_options options, zp_profile_source source,
                           ecoprof_error *error) {
    zp_server *server = zp_allocate(1, sizeof *server);
    server->source = source;
    server->scrapes.source = &server->source;
    int listener = zp_access_create(&server->access, options.host, options.token_file, error)
                       ? zp_listen(options.host, &options.port, error)
                       : -1;
    if (listener >= 0) {
        server->url = zp_access_url(&server->access, options.port);
        server->http = zp_http_start(listener, handle, server, error);
    }
    if (server->http) return server;
    free(server->url);
    free(server);
    return NULL;
}

const char *zp_server_url(const zp_server *server) {
    return server->url;
}

bool zp_server_admits_owner(const zp_server *server) {
    return server->access.is_local;
}

void zp_server_run(zp_server *server, int wait_ms) {
    zp_http_run(server->http, wait_ms);
}

void zp_server_stop(zp_server *server) {
    zp_http_stop(server->http);
    zp_site_free(server->site);
    free(server->url);
    free(server);
}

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

#define PAGE_PATH "/debug"
#define DATA_PATH PAGE_PATH "/data/"
#define CONTROL_PATH PAGE_PATH "/control/"

struct zp_server {
    zp_profile_source source;
    zp_access access;
    zp_http *http;
    char *url, *page_location;
    zp_site *site;
    /* Names the profiles as they are now, so that a page never mixes the parts of two. */
    char edition[48];
};

static zp_http_response respond(unsigned status, const char *type, void *body, size_t size) {
    return (zp_http_response){status,
                              {{"Content-Type", type},
                               {"Cache-Control", "no-store"},
                               {"X-Content-Type-Options", "nosniff"},
                               {"Referrer-Policy", "no-referrer"},
                               {"Cross-Origin-Resource-Policy", "same-origin"},
                               {"X-Frame-Options", "DENY"}},
                              body,
                              size};
}

static zp_http_response with_header(zp_http_response response, const char *name,
                                    const char *value) {
    size_t free_slot = 0;
    while (response.headers[free_slot][0]) free_slot++;
    response.headers[free_slot][0] = name;
    response.headers[free_slot][1] = value;
    return response;
}

static zp_http_response say(unsigned status, const char *sentence) {
    char *text = zp_format("%s\n", sentence);
    return respond(status, "text/plain; charset=utf-8", text, strlen(text));
}

static zp_http_response send_page(void) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return say(500, "zprof is out of memory.");
    zp_html_write_shell(out);
    fclose(out);
    return respond(200, "text/html; charset=utf-8", text, size);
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
        return say(409, "The profiles have changed.");
    zp_buffer bytes;
    if (!zp_site_part(server->site, name, &bytes)) return say(404, "There is no such data.");
    return with_header(respond(200, "application/octet-stream", bytes.items, bytes.count),
                       "Zprof-Edition", server->edition);
}

/* Only a POST, since another site can cause a GET that has no Origin. */
static zp_http_response control(zp_server *server, const zp_http_request *request) {
    if (strcmp(request->method, "POST") != 0)
        return with_header(say(405, "Send a command with POST."), "Allow", "POST");
    ecoprof_error error = {0};
    const char *state =
        server->source.control(server->source.context, request->path + strlen(CONTROL_PATH),
                               zp_http_parameter(request, "title"), &error);
    if (!state) return say(404, "There is no such command.");
    char *text = zp_format("%s\n%s\n", state, error.message);
    return respond(200, "text/plain; charset=utf-8", text, strlen(text));
}

static zp_http_response handle(void *context, const zp_http_request *request) {
    zp_server *server = context;
    zp_credentials credentials = {zp_http_header(request, "Host"),
                                  zp_http_header(request, "Origin"),
                                  zp_http_parameter(request, "token")};
    const char *refusal = zp_access_refusal(&server->access, credentials);
    if (refusal) return say(403, refusal);
    if (server->source.control && zp_starts_with(request->path, CONTROL_PATH))
        return control(server, request);
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return with_header(say(405, "This server only shows profiles."), "Allow", "GET, HEAD");
    if (strcmp(request->path, PAGE_PATH) == 0) return send_page();
    if (zp_starts_with(request->path, DATA_PATH))
        return send_part(server, request->path + strlen(DATA_PATH),
                         zp_http_parameter(request, "edition"));
    if (strcmp(request->path, "/") == 0 || strcmp(request->path, PAGE_PATH "/") == 0)
        return with_header(say(302, "The page is at " PAGE_PATH "."), "Location",
                           server->page_location);
    return say(404, "There is nothing here. The page is at " PAGE_PATH ".");
}

zp_server *zp_server_start(const char *host, unsigned port, zp_profile_source source,
                           ecoprof_error *error) {
    zp_server *server = zp_allocate(1, sizeof *server);
    server->source = source;
    int listener =
        zp_access_create(&server->access, host, error) ? zp_listen(host, &port, error) : -1;
    if (listener >= 0) {
        server->url = zp_access_url(&server->access, port);
        server->page_location = strrchr(server->url, '/');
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

void zp_server_stop(zp_server *server) {
    zp_http_stop(server->http);
    zp_site_free(server->site);
    free(server->url);
    free(server);
}

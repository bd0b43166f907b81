/* The HTTP follower and its routes, and the buckets of latency. Every stream is fed in pieces of
 * each size, which must not change what is found. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "abi/spans.h"
#include "features/servers/http.h"

/* Routes and statuses, with "|" at the end of a message and "!" where the stream is lost. */
static void expect_events(zp_http_stream start, const char *text, const char *expected) {
    size_t length = strlen(text);
    for (size_t piece = 1; piece <= length; piece++) {
        char chars[1024];
        zp_text log = ZP_TEXT(chars);
        zp_http_stream stream = start;
        for (size_t at = 0; at < length; at += piece) {
            zp_http_bytes bytes = {text + at, length - at < piece ? length - at : piece};
            while (bytes.length) {
                char route_chars[ZP_ROUTE_BYTES];
                zp_text route = ZP_TEXT(route_chars);
                zp_http_event event = zp_http_next(&stream, &bytes, &route);
                if (event == ZP_HTTP_BEGAN && stream.is_responses)
                    zp_text_add_number(&route, stream.status);
                if (event == ZP_HTTP_BEGAN) zp_text_add(&log, route.chars);
                if (event == ZP_HTTP_ENDED) zp_text_add(&log, "|");
                if (event == ZP_HTTP_FAILED) zp_text_add(&log, "!");
            }
        }
        assert_string_equal(log.chars, expected);
    }
}

static void expect_requests(const char *text, const char *expected) {
    expect_events((zp_http_stream){0}, text, expected);
}

static void expect_responses(const char *text, const char *expected) {
    expect_events((zp_http_stream){.is_responses = true}, text, expected);
}

static void expect_route(const char *target, const char *expected) {
    char text[1024], events[256];
    snprintf(text, sizeof text, "GET %s HTTP/1.1\r\n\r\n", target);
    snprintf(events, sizeof events, "GET %s|", expected);
    expect_requests(text, events);
}

#define POST "POST / HTTP/1.1\r\n"
#define NEXT "GET /next HTTP/1.1\r\n\r\n" /* 22 bytes */

static void bodies_are_never_requests(void **state) {
    (void)state;
    expect_requests(POST "content-LENGTH:  22 \r\n\r\n" NEXT NEXT, "POST /|GET /next|");
    expect_requests(POST "Transfer-Encoding: gzip, Chunked\r\nContent-Length: 1\r\n\r\n"
                         "16;a=b\r\n" NEXT "\r\n0\r\nTrailer: 1\r\n\r\n" NEXT,
                    "POST /|GET /next|");
    expect_requests(POST "Content-Length-Hint: 5\r\nX: GET /no HTTP/1.1\r\n\r\n\r\n" NEXT,
                    "POST /|GET /next|");
    expect_requests("OPTIONS * HTTP/1.0\n\nCONNECT secret:443 HTTP/1.1\n\n", "OPTIONS *|CONNECT|");
}

static void doubtful_framing_loses_the_stream(void **state) {
    (void)state;
    static const char *const headers[] = {
        "Content-Length: 1\r\nContent-Length: 2",
        "Content-Length : 22",
        "Content-Length: +22",
        "Content-Length: 18446744073709551616",
        "Content-Length:\r\n 22",
        "Transfer-Encoding: gzip",
        "Transfer-Encoding: chunked\r\n\r\nzz",
        "Transfer-Encoding: chunked\r\n\r\n1\r\nab",
    };
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        char text[256];
        snprintf(text, sizeof text, POST "%s\r\n\r\n" NEXT, headers[i]);
        expect_requests(text, "POST /!");
    }
    expect_requests("PRI * HTTP/2.0\r\n\r\n" NEXT, "!");
    expect_requests("AUTH secret HTTP/1.1\r\n\r\n", "!");
    expect_requests("GET /secret\r\n\r\n", "!");
    expect_requests("GET HTTP/1.1\r\n\r\n", "!");
    expect_requests("\x16\x03\x01", "!");
}

static void responses_end_where_the_protocol_says(void **state) {
    (void)state;
    expect_responses("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204\r\n\r\n", "100204|");
    expect_responses("HTTP/1.1 304 X\r\nContent-Length: 9\r\n\r\nHTTP/1.1 101 X\r\n\r\n",
                     "304|101|");
    expect_responses("HTTP/1.0 200 OK\r\n\r\nHTTP/1.1 500 X\r\nContent-Length: 0\r\n\r\n", "200");
    expect_responses("HTTP/1.1 20 OK\r\n\r\n", "!");
    expect_events((zp_http_stream){.is_responses = true, .omits_body = true},
                  "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", "200|");
}

static void routes_keep_words_and_lose_ids(void **state) {
    (void)state;
    static const char *const kept[] = {"/",
                                       "/api/v2/oauth2/i18n/",
                                       "/feed/cafe/e2e/b2b",
                                       "/static/jquery-3.7.1.min.js",
                                       "/getUserProfileByEmailAddress",
                                       "/.well-known/openid-configuration"};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) expect_route(kept[i], kept[i]);
    expect_route("/users/42/posts/-7?key=1/2#x", "/users/:id/posts/:id");
    expect_route("/a/123E4567-e89b-12d3-a456-426614174000", "/a/:id");
    expect_route("/a/aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee", "/a/:id");
    expect_route("/2024-01-31/42.json/10.0.0.1", "/:id/:id.json/:id");
    expect_route("/reset/d41d8cd98f00b204/Xk29fLq0Pz7mWb3R", "/reset/:id/:id");
    expect_route("/to/ann@example.org/a%20b/k=v/\x1b[0m;s=1/x;s=1", "/to/:id/:id/:id/:id/x");
    expect_route("HTTP://ann:secret@host:80/a?b", "/a");
    expect_route("http://host?b/c", "/");
}

static void a_long_target_leaves_no_part_of_a_segment(void **state) {
    (void)state;
    char target[700];
    snprintf(target, sizeof target, "/a/%0240d/secretsecretsecret/b", 1);
    expect_route(target, "/a/:id/...");
    snprintf(target, sizeof target, "/a/b?%0600d", 1);
    expect_route(target, "/a/b");
}

static void a_bucket_is_within_a_sixteenth_of_its_latencies(void **state) {
    (void)state;
    for (uint64_t us = 0; us < UINT64_C(1) << 36; us += 1 + us / 37) {
        unsigned bucket = zp_latency_bucket(us);
        assert_in_range(zp_latency_floor_us(bucket), us - us / 16, us);
        assert_in_range(zp_latency_floor_us(bucket + 1), us + 1, us + 1 + us / 16);
    }
    assert_int_equal(zp_latency_bucket(UINT64_MAX), ZP_LATENCY_BUCKETS - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bodies_are_never_requests),
        cmocka_unit_test(doubtful_framing_loses_the_stream),
        cmocka_unit_test(responses_end_where_the_protocol_says),
        cmocka_unit_test(routes_keep_words_and_lose_ids),
        cmocka_unit_test(a_long_target_leaves_no_part_of_a_segment),
        cmocka_unit_test(a_bucket_is_within_a_sixteenth_of_its_latencies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

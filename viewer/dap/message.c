#include "dap/message.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"

#define DEPTH_LIMIT 512

json_object *zp_dap_parse(const char *text, size_t size_bytes) {
    json_tokener *tokener = size_bytes < INT_MAX ? json_tokener_new_ex(DEPTH_LIMIT) : NULL;
    if (!tokener) return NULL;
    json_object *parsed = json_tokener_parse_ex(tokener, text, (int)size_bytes);
    bool is_whole = json_tokener_get_parse_end(tokener) == size_bytes;
    json_tokener_free(tokener);
    if (is_whole && json_object_is_type(parsed, json_type_object)) return parsed;
    json_object_put(parsed);
    return NULL;
}

json_object *zp_dap_member(json_object *object, const char *key, json_type type) {
    json_object *member = json_object_object_get(object, key);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *zp_dap_text(json_object *object, const char *key) {
    json_object *member = zp_dap_member(object, key, json_type_string);
    return member ? json_object_get_string(member) : "";
}

int64_t zp_dap_number(json_object *object, const char *key) {
    return json_object_get_int64(zp_dap_member(object, key, json_type_int));
}

bool zp_dap_flag(json_object *object, const char *key) {
    return json_object_get_boolean(zp_dap_member(object, key, json_type_boolean));
}

bool zp_dap_is(json_object *object, const char *key, const char *text) {
    return strcmp(zp_dap_text(object, key), text) == 0;
}

void zp_dap_set_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, json_object_new_string(text));
}

void zp_dap_set_number(json_object *object, const char *key, int64_t number) {
    json_object_object_add(object, key, json_object_new_int64(number));
}

static json_object *new_message(const char *type, const char *content_key, json_object *content) {
    json_object *message = json_object_new_object();
    zp_dap_set_text(message, "type", type);
    json_object_object_add(message, content_key, content);
    return message;
}

json_object *zp_dap_request(const char *command, json_object *arguments) {
    json_object *request = new_message("request", "arguments", arguments);
    zp_dap_set_text(request, "command", command);
    return request;
}

json_object *zp_dap_success(int64_t request_seq, const char *command, json_object *body) {
    json_object *response = new_message("response", "body", body);
    zp_dap_set_number(response, "request_seq", request_seq);
    zp_dap_set_text(response, "command", command);
    json_object_object_add(response, "success", json_object_new_boolean(true));
    return response;
}

json_object *zp_dap_failure(int64_t request_seq, const char *command, const char *reason) {
    json_object *response = zp_dap_success(request_seq, command, json_object_new_object());
    json_object_object_add(response, "success", json_object_new_boolean(false));
    zp_dap_set_text(response, "message", reason);
    return response;
}

json_object *zp_dap_notice(const char *line) {
    json_object *body = json_object_new_object();
    char *output = zp_format("zprof: %s\n", line);
    zp_dap_set_text(body, "category", "console");
    zp_dap_set_text(body, "output", output);
    free(output);
    json_object *event = new_message("event", "body", body);
    zp_dap_set_text(event, "event", "output");
    return event;
}

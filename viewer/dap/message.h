/* The protocol's messages, as JSON objects. Any object given to a getter may be NULL or of any
 * type. */
#ifndef ZP_DAP_MESSAGE_H
#define ZP_DAP_MESSAGE_H

#include <json-c/json.h>
#include <stdbool.h>

/* NULL unless all of the text is one JSON object. */
json_object *zp_dap_parse(const char *text, size_t size_bytes);

/* NULL unless the member is there and has this type. */
json_object *zp_dap_member(json_object *object, const char *key, json_type type);

/* "", 0 or false unless the member is there and has the type. */
const char *zp_dap_text(json_object *object, const char *key);
int64_t zp_dap_number(json_object *object, const char *key);
bool zp_dap_flag(json_object *object, const char *key);

bool zp_dap_is(json_object *object, const char *key, const char *text);

void zp_dap_set_text(json_object *object, const char *key, const char *text);
void zp_dap_set_number(json_object *object, const char *key, int64_t number);

/* New messages, with no seq yet. Each takes over the object that it is given. */
json_object *zp_dap_request(const char *command, json_object *arguments);
json_object *zp_dap_success(int64_t request_seq, const char *command, json_object *body);
json_object *zp_dap_failure(int64_t request_seq, const char *command, const char *reason);
json_object *zp_dap_notice(const char *line); /* for the editor's debug console */

#endif

#include "dap/requests.h"

#include <stdlib.h>
#include <string.h>

#include "views/views.h"

typedef struct {
    const char *name;
    zp_view view;
    const zp_order *order; /* what the program does first, if anything */
} request_kind;

static const request_kind kinds[] = {
    {"start", ZP_VIEW_SUMMARY, &(const zp_order){.kind = ZP_ORDER_START}},
    {"stop", ZP_VIEW_SUMMARY, &(const zp_order){.kind = ZP_ORDER_STOP}},
    {"report", ZP_VIEW_SUMMARY, NULL},
    {"allocations", ZP_VIEW_ALLOCATIONS, NULL},
    {"heapSnapshot", ZP_VIEW_HEAP, &(const zp_order){.kind = ZP_ORDER_SNAPSHOT}},
    {"timeline", ZP_VIEW_TIMELINE, NULL},
};

/* Reads an argument that may be left out. One of the wrong type clears `*is_sound`. */
typedef struct {
    json_object *given;
    ecoprof_error *error;
    bool is_sound;
} argument_reader;

static json_object *argument(argument_reader *reader, const char *key, json_type type) {
    json_object *value = zp_dap_member(reader->given, key, type);
    if (!value && json_object_object_get(reader->given, key))
        reader->is_sound = ecoprof_fail(reader->error, "the argument %s must be of type %s", key,
                                        json_type_to_name(type));
    return value;
}

static const char *text_argument(argument_reader *reader, const char *key) {
    return json_object_get_string(argument(reader, key, json_type_string));
}

static bool flag_argument(argument_reader *reader, const char *key) {
    return json_object_get_boolean(argument(reader, key, json_type_boolean));
}

static bool read_options(argument_reader *reader, zp_report_options *options) {
    options->filters = (zp_filters){
        .focus = text_argument(reader, "focus"),
        .ignore = text_argument(reader, "ignore"),
        .thread = text_argument(reader, "thread"),
        .route = text_argument(reader, "route"),
        .mine = flag_argument(reader, "mine"),
        .full_names = flag_argument(reader, "fullNames"),
        .all_frames = flag_argument(reader, "allFrames"),
    };
    json_object *rows = argument(reader, "rows", json_type_int);
    if (rows && json_object_get_int(rows) < 1)
        return ecoprof_fail(reader->error, "the argument rows must be at least 1");
    options->rows = (unsigned)json_object_get_int(rows);
    return reader->is_sound && zp_report_check(options, reader->error);
}

static json_object *report_of(const ecoprof *profile, const char *path,
                              const zp_report_options *options, ecoprof_error *error) {
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    ecoprof_fail(error, "the report is too large; ask for less of it");
    if (!out) return NULL;
    bool is_printed = zp_report_print(profile, path, options, out, error);
    json_object *report = fclose(out) == 0 && is_printed ? zp_dap_parse(text, size_bytes) : NULL;
    free(text);
    return report;
}

static json_object *carry_out(zp_debuggee *debuggee, const request_kind *kind,
                              json_object *arguments, ecoprof_error *error) {
    argument_reader reader = {arguments, error, true};
    zp_report_options options = {.view = kind->view, .json = true};
    zp_order order = kind->order ? *kind->order : (zp_order){0};
    order.title = text_argument(&reader, "title");
    if (!read_options(&reader, &options)) return NULL;
    ecoprof *profile =
        kind->order ? zp_debuggee_order(debuggee, order, error) : zp_debuggee_read(debuggee, error);
    json_object *report = profile ? report_of(profile, debuggee->output, &options, error) : NULL;
    ecoprof_free(profile);
    return report;
}

json_object *zp_dap_answer(zp_debuggee *debuggee, json_object *request) {
    const char *command = zp_dap_text(request, "command");
    ecoprof_error error;
    ecoprof_fail(&error,
                 "there is no request %s; use zprof/start, stop, report, allocations, heapSnapshot "
                 "or timeline",
                 command);
    json_object *body = NULL;
    for (size_t i = 0; i < ZP_COUNT_OF(kinds); i++)
        if (strcmp(command + strlen(ZP_DAP_REQUEST_PREFIX), kinds[i].name) == 0)
            body = carry_out(debuggee, &kinds[i], json_object_object_get(request, "arguments"),
                             &error);
    int64_t seq = zp_dap_number(request, "seq");
    return body ? zp_dap_success(seq, command, body) : zp_dap_failure(seq, command, error.message);
}

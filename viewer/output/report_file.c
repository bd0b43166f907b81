/* A report is known by how it begins. */
#include "output/report_file.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "containers/array.h"
#include "files/spare.h"

#define HEAD_BYTES 4096
#define FOLDED_LINES_CHECKED 100

static const char *const beginnings[] = {
    "\\[profile] *",
    "\\[diff] *",
    "Timeline: [0-9]* event*",
    "{\n  \"version\": 1,\n  \"program\": *\"pid\": *",
    "{\n  \"version\": 1,\n  \"before\": *\"after\": *",
    "{\n  \"dropped\": *\"events\": *",
    "{\"snapshot\":{\"meta\":{\"node_fields\":*],\n\"node_types\":\\[\\[\"hidden\",\"array\"*",
    "{\"$schema\":*\"exporter\":\"zprof@*",
    "{\"traceEvents\":\\[\n{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"ts\":0,\"name\":\"process_name\"*",
    "# callgrind format\nversion: 1\ncreator: zprof *",
    "<?xml *\n<svg * width=\"100%\" * font-family=\"sans-serif\" font-size=\"12\">\n<title>*",
    "--- a/*\t(as zprof profiled it)\n*",
    "<!doctype html>*'nonce-zprof'*",
    "\n\004\b\001\020\002*", /* pprof, unzipped: a first sample type, named by the first strings */
};

static bool begins_like_report(const char *path) {
    char head[HEAD_BYTES + 1] = "";
    gzFile file = gzopen(path, "rbe");
    if (!file) return false;
    int length = gzread(file, head, HEAD_BYTES);
    gzclose(file);
    /* The patterns are ASCII, and the head may end inside a character. */
    for (int i = 0; i < length; i++)
        if (head[i] & 0x80) head[i] = '?';
    for (size_t i = 0; i < ZP_COUNT_OF(beginnings); i++)
        if (fnmatch(beginnings[i], head, 0) == 0) return true;
    return false;
}

static bool is_folded_line(const char *line) {
    const char *space = strrchr(line, ' ');
    size_t digits = space ? strspn(space + 1, "0123456789") : 0;
    return digits && strcmp(space + 1 + digits, "\n") == 0 && !strchr("# \t", *line);
}

static bool holds_folded_stacks(const char *path, bool needs_callers) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char *line = NULL;
    size_t room = 0, count = 0;
    bool is_folded = true;
    while (is_folded && count++ < FOLDED_LINES_CHECKED && getline(&line, &room, file) > 0) {
        is_folded = is_folded_line(line);
        needs_callers &= !strchr(line, ';');
    }
    free(line);
    (void)fclose(file);
    return is_folded && !needs_callers;
}

bool zp_file_may_become_report(const char *path, bool is_folded, ecoprof_error *error) {
    return !zp_file_has_content(path) || begins_like_report(path) ||
           holds_folded_stacks(path, !is_folded) ||
           ecoprof_fail(error,
                        "%s is not a report of zprof's, so it is left as it is; choose another "
                        "name, or remove it first",
                        path);
}

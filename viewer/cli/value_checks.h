/* The `check` of each option whose value has a syntax of its own. */
#ifndef ZP_CLI_VALUE_CHECKS_H
#define ZP_CLI_VALUE_CHECKS_H

#include <string.h>

#include "abi/trace_settings.h"
#include "cli/durations.h"

static inline const char *zp_check_time(const char *value) {
    return zp_time_parse(value, &(int64_t){0})
               ? NULL
               : "a time such as 2.5s, 300ms or 1h, or -10s from the end";
}

static inline const char *zp_check_trace(const char *value) {
    return zp_trace_parse_list(value) ? NULL : "a list with commas of " ZP_TRACE_WORDS;
}

static inline const char *zp_check_trace_limit(const char *value) {
    return zp_trace_parse_limit(value) ? NULL : "a size such as 64M, or none";
}

static inline const char *zp_check_tap(const char *value) {
    return zp_trace_parse_tap(value) < ZP_SPAN_CATEGORY_COUNT ? NULL : ZP_TAP_FORM;
}

static inline const char *zp_check_source_map(const char *value) {
    return strchr(value, '=') ? NULL : "two folders, as in /build/app=$HOME/app";
}

#endif

/* The build options, which reach the plugin in the environment variable ZPROF_FLAGS. */
#ifndef ZP_PASS_IR_OPTIONS_H
#define ZP_PASS_IR_OPTIONS_H

#include "abi/trace_settings.h"

#include <stdbool.h>
#include <stddef.h>

#define ZP_OPTION_VALUE_LIMIT 256

/* The values of an option that may be repeated. */
typedef struct {
    const char *items[ZP_OPTION_VALUE_LIMIT];
    size_t count;
} zp_option_values;

typedef struct {
    bool calls;
    bool stdlib;
    zp_option_values only, skip; /* globs */
    zp_option_values taps;       /* globs too */
    zp_span_category tap_categories[ZP_OPTION_VALUE_LIMIT];
    char *words; /* owns the values */
} zp_options;

/* Fills zeroed `options` from `flags`, which may be NULL and is split and unquoted as a shell
 * would. On failure it describes the fault in `problem`. Release the options either way. */
bool zp_options_parse(zp_options *options, const char *flags, char *problem, size_t problem_bytes);
void zp_options_release(zp_options *options);

#endif

/* Turns command-line options into report options. Each option that chooses a view is one row of
 * `views`, and at most one view may be asked for. */
#include "actions/report_arguments.h"

#include "actions/code_rules.h"
#include "cli/messages.h"
#include "containers/array.h"
#include "views/views.h"

static const struct {
    zp_option_id option;
    zp_view view;
} views[] = {
    {ZP_OPTION_TEXT, ZP_VIEW_TEXT},
    {ZP_OPTION_ADVICE, ZP_VIEW_ADVICE},
    {ZP_OPTION_PATCH, ZP_VIEW_PATCH},
    {ZP_OPTION_ALLOCATIONS, ZP_VIEW_ALLOCATIONS},
    {ZP_OPTION_ALLOCATION_STACKS, ZP_VIEW_ALLOCATIONS},
    {ZP_OPTION_SIZES, ZP_VIEW_SIZES},
    {ZP_OPTION_REQUESTS, ZP_VIEW_REQUESTS},
    {ZP_OPTION_THREADS, ZP_VIEW_THREADS},
    {ZP_OPTION_HEAPSNAPSHOT, ZP_VIEW_HEAPSNAPSHOT},
    {ZP_OPTION_GC_STATS, ZP_VIEW_GC_STATS},
    {ZP_OPTION_TREE, ZP_VIEW_TREE},
    {ZP_OPTION_CALLERS, ZP_VIEW_CALLERS},
    {ZP_OPTION_SOURCE, ZP_VIEW_SOURCE},
    {ZP_OPTION_TIMELINE, ZP_VIEW_TIMELINE},
    {ZP_OPTION_CHROME_TRACE, ZP_VIEW_CHROME_TRACE},
    {ZP_OPTION_FOLDED, ZP_VIEW_FOLDED},
    {ZP_OPTION_FLAMEGRAPH, ZP_VIEW_FLAMEGRAPH},
    {ZP_OPTION_PPROF, ZP_VIEW_PPROF},
    {ZP_OPTION_PPROF_AS, ZP_VIEW_PPROF_AS},
    {ZP_OPTION_SPEEDSCOPE, ZP_VIEW_SPEEDSCOPE},
    {ZP_OPTION_CALLGRIND, ZP_VIEW_CALLGRIND},
    {ZP_OPTION_HTML, ZP_VIEW_HTML},
};

static int choose_view(const zp_arguments *arguments, zp_report_options *options) {
    const zp_option *chosen = NULL;
    for (size_t i = 0; i < ZP_COUNT_OF(views); i++) {
        const zp_option *option = &zp_options[views[i].option];
        if (!zp_arguments_has(arguments, views[i].option)) continue;
        /* In each pair, the second is a form of the first. */
        if ((options->view == ZP_VIEW_TIMELINE && views[i].view == ZP_VIEW_CHROME_TRACE) ||
            (options->view == ZP_VIEW_ADVICE && views[i].view == ZP_VIEW_PATCH))
            chosen = NULL;
        if (chosen && options->view != views[i].view)
            return zp_say_misused("%s and %s are different reports; choose one", chosen->name,
                                  option->name);
        chosen = option;
        options->view = views[i].view;
        options->argument = option->value ? zp_arguments_text(arguments, views[i].option) : NULL;
    }
    /* To a command that runs a program, --waits says what to record, and any report shows it. */
    if (!chosen && zp_arguments_has(arguments, ZP_OPTION_WAITS) && !arguments->command->role_of)
        options->view = ZP_VIEW_WAITS;
    return ZP_EXIT_DONE;
}

int zp_report_options_from(const zp_arguments *arguments, zp_report_options *options) {
    options->json = zp_arguments_has(arguments, ZP_OPTION_JSON);
    options->allocation_stacks = zp_arguments_has(arguments, ZP_OPTION_ALLOCATION_STACKS);
    options->rows = (unsigned)zp_arguments_number(arguments, ZP_OPTION_ROWS, 0);
    options->filters = (zp_filters){
        .focus = zp_arguments_text(arguments, ZP_OPTION_FOCUS),
        .ignore = zp_arguments_text(arguments, ZP_OPTION_IGNORE),
        .thread = zp_arguments_text(arguments, ZP_OPTION_THREAD),
        .route = zp_arguments_text(arguments, ZP_OPTION_ROUTE),
        .mine = zp_arguments_has(arguments, ZP_OPTION_MINE),
        .full_names = zp_arguments_has(arguments, ZP_OPTION_FULL_NAMES),
        .all_frames = zp_arguments_has(arguments, ZP_OPTION_ALL_FRAMES),
    };
    zp_code_rules_from(arguments, &options->filters);
    options->snapshot = zp_arguments_text(arguments, ZP_OPTION_SNAPSHOT);
    options->since = zp_arguments_text(arguments, ZP_OPTION_SINCE);
    /* --heap also asks a run for its snapshot, so it gives way to any other view. */
    if (zp_arguments_has(arguments, ZP_OPTION_HEAP) || options->snapshot || options->since)
        options->view = ZP_VIEW_HEAP;
    int status = choose_view(arguments, options);
    if (status != ZP_EXIT_DONE) return status;
    ecoprof_error error;
    return zp_report_check(options, &error) ? ZP_EXIT_DONE : zp_say_misused("%s", error.message);
}

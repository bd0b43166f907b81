/* zprof ui: serves the web page for some profiles until it is interrupted. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/heap_view.h"
#include "cli/arguments.h"
#include "cli/messages.h"
#include "commands/open_profile.h"
#include "commands/profile_files.h"
#include "commands/report_arguments.h"
#include "commands/table.h"

typedef struct {
    size_t profile, snapshot;
} snapshot_place;

static bool find_by_name(const zp_profile_files *files, const char *name, snapshot_place *place, ecoprof_error *error) {
    for (place->profile = 0; place->profile < files->profiles.count; place->profile++)
        if (zp_snapshot_choose(files->profiles.items[place->profile].profile, name, &place->snapshot, error)) return true;
    return false;
}

/* `name` is a snapshot's number or title, or a file, which stands for its last snapshot. */
static bool find_snapshot(zp_profile_files *files, const char *name, snapshot_place *place) {
    ecoprof_error error = {0};
    if (find_by_name(files, name, place, &error)) return true;
    if (access(name, F_OK) != 0) {
        zp_say("--snapshots: there is no file '%s', and %s", name, error.message);
        return false;
    }
    if (!zp_profile_files_add(files, name, &place->profile)) return false;
    if (zp_snapshot_choose(files->profiles.items[place->profile].profile, NULL, &place->snapshot, &error)) return true;
    zp_say("%s: %s", name, error.message);
    return false;
}

/* The page's address for the snapshots compared, for free(). `first` is NULL to show just one. */
static char *open_snapshots(zp_profile_files *files, const char *first, const char *second) {
    snapshot_place before, after;
    if ((first && !find_snapshot(files, first, &before)) || !find_snapshot(files, second, &after))
        return NULL;
    char since[64] = "";
    if (first) snprintf(since, sizeof since, "&since=%zu.%zu", before.profile, before.snapshot);
    return zp_format("view=heap&profile=%zu&snapshot=%zu%s", after.profile, after.snapshot, since);
}

static int serve(zp_profile_files *files, const zp_arguments *arguments) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, NULL);

    const char *host = zp_arguments_text(arguments, ZP_OPTION_HOST);
    long port = zp_arguments_number(arguments, ZP_OPTION_PORT, ZP_SERVER_DEFAULT_PORT);
    ecoprof_error error;
    zp_server *server = zp_server_start(host ? host : ZP_SERVER_DEFAULT_HOST, port,
                                        zp_profile_files_source(files), &error);
    if (!server) return zp_say_failed("%s", error.message);
    printf("%s\n", zp_server_url(server));
    fflush(stdout);
    zp_say("open that address in a browser; Ctrl+C stops the server");
    int ending;
    sigwait(&endings, &ending);
    zp_server_stop(server);
    return ZP_EXIT_DONE;
}

static bool add_operands(zp_profile_files *files, const zp_arguments *arguments) {
    size_t index;
    for (char **path = arguments->operands; *path; path++)
        if (!zp_profile_files_add(files, *path, &index)) return false;
    return true;
}

static int ui(const zp_arguments *arguments) {
    zp_report_options options = {0};
    int status = zp_report_options_from(arguments, &options);
    if (status != ZP_EXIT_DONE) return status;

    const char *snapshots = zp_arguments_text(arguments, ZP_OPTION_SNAPSHOTS);
    char *first = zp_format("%s", snapshots ? snapshots : ""), *comma = strchr(first, ',');
    if (comma) *comma = '\0';
    zp_profile_files files = {.settings = {.filters = options.filters, .rows = options.rows}};
    char *newest = NULL, *opening = NULL;
    size_t index;
    bool is_ready = add_operands(&files, arguments);
    if (arguments->operand_count == 0 && access(first, F_OK) != 0)
        is_ready = (newest = zp_profile_newest()) && zp_profile_files_add(&files, newest, &index);
    if (is_ready && snapshots) {
        opening = open_snapshots(&files, comma ? first : NULL, comma ? comma + 1 : first);
        is_ready = opening != NULL;
    }
    files.settings.opening = opening;
    status = is_ready ? serve(&files, arguments) : ZP_EXIT_FAILED;
    zp_profile_files_free(&files);
    free(opening);
    free(newest);
    free(first);
    return status;
}

const zp_command zp_command_ui = {
    .name = "ui",
    .synopsis = "[OPTIONS] [FILES]",
    .summary = "explore profiles in a browser",
    .description =
        "Serves a page with flame graphs, source, the timeline and the heap, by default at\n"
        "http://localhost:1337/debug. Without FILES, it takes the newest profile in this folder.\n"
        "Any two FILES can be compared. `zprof view --html` writes the same page to one file.\n",
    .examples =
        (const zp_example[]){
            {"zprof ui", "the newest profile"},
            {"zprof ui before.ecoprof after.ecoprof", "two profiles, and what changed"},
            {"zprof ui app.ecoprof --snapshots 1,3", "what grew between two heap snapshots"},
            {0}},
    .groups = ZP_IN(SERVER) | ZP_IN(FILTER),
    .most_operands = ZP_ANY_NUMBER,
    .run = ui,
};

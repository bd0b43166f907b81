/* zprof ui: serves the web page for some profiles until it is interrupted. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "actions/live_arguments.h"
#include "actions/open_profile.h"
#include "actions/range_arguments.h"
#include "actions/report_arguments.h"
#include "analysis/heap/view.h"
#include "cli/arguments.h"
#include "cli/messages.h"
#include "commands/read/profile_files.h"
#include "commands/read/profile_process.h"
#include "live/toggle.h"

/* How soon the server notices a signal, or the end of its program. */
#define LOOK_INTERVAL_MS 100

typedef struct {
    size_t profile;
    char uid[16]; /* as the page's address has it */
} snapshot_place;

/* Looks in the place's profile. A NULL `name` is its last snapshot. */
static bool find_in_profile(const zp_profile_files *files, const char *name, snapshot_place *place,
                            ecoprof_error *error) {
    const ecoprof *profile = files->profiles.items[place->profile].profile;
    size_t index;
    if (!zp_snapshot_choose(profile, name, &index, error)) return false;
    uint32_t uid = zp_snapshot_at(profile, index)->uid;
    snprintf(place->uid, sizeof place->uid, uid ? "%u" : "peak", uid);
    return true;
}

static bool find_by_name(const zp_profile_files *files, const char *name, snapshot_place *place,
                         ecoprof_error *error) {
    for (place->profile = 0; place->profile < files->profiles.count; place->profile++)
        if (find_in_profile(files, name, place, error)) return true;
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
    if (find_in_profile(files, NULL, place, &error)) return true;
    zp_say("%s: %s", name, error.message);
    return false;
}

/* The page's address for the snapshots compared, for free(). `first` is NULL to show just one. */
static char *open_snapshots(zp_profile_files *files, const char *first, const char *second) {
    snapshot_place before, after;
    if ((first && !find_snapshot(files, first, &before)) || !find_snapshot(files, second, &after))
        return NULL;
    char since[64] = "";
    if (first) snprintf(since, sizeof since, "&base=%zu.%s", before.profile, before.uid);
    return zp_format("view=heap&profile=%zu&uid=%s%s", after.profile, after.uid, since);
}

#ifdef ZPROF_SERVER
/* A server in the background says where it is on the program's stderr. A token from a file is never
 * printed, since it outlasts the server and stderr may be a log. */
static void announce(const zp_server *server, const char *token_file, const zp_live *owner) {
    const char *url = zp_server_url(server);
    int bare_length = (int)strcspn(url, "?");
    bool admits_owner = zp_server_admits_owner(server);
    int length = admits_owner || token_file ? bare_length : (int)strlen(url);
    if (owner) {
        zp_say("%s is at %.*s; the same signal stops the server", owner->label, length, url);
    } else {
        printf("%.*s\n", length, url);
        fflush(stdout);
        zp_say("open that address in a browser; Ctrl+C stops the server");
    }
    if (token_file)
        zp_say("%s add ?token= and the token in %s", admits_owner ? "other users must" : "first",
               token_file);
    else if (admits_owner)
        zp_say("other users of this machine need %s", url);
    if (owner) dup2(STDOUT_FILENO, STDERR_FILENO);
}

/* A server in the background ends with its program. */
static bool should_end(const sigset_t *endings, const zp_live *owner) {
    return sigtimedwait(endings, NULL, &(struct timespec){0}) > 0 ||
           (owner && zp_target_state_of(&owner->process) == ZP_TARGET_HAS_ENDED);
}

static int serve(zp_profile_source source, const zp_arguments *arguments, const zp_live *owner) {
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, NULL);

    const char *host = zp_arguments_text(arguments, ZP_OPTION_HOST);
    zp_server_options options = {
        host ? host : ZP_SERVER_DEFAULT_HOST,
        zp_arguments_number(arguments, ZP_OPTION_PORT, ZP_SERVER_DEFAULT_PORT),
        zp_arguments_text(arguments, ZP_OPTION_TOKEN_FILE),
    };
    ecoprof_error error;
    zp_server *server = zp_server_start(options, source, &error);
    if (!server) return zp_say_failed("%s", error.message);
    announce(server, options.token_file, owner);
    while (!should_end(&endings, owner)) zp_server_run(server, LOOK_INTERVAL_MS);
    zp_server_stop(server);
    return ZP_EXIT_DONE;
}
#else
static int serve(zp_profile_source source, const zp_arguments *arguments, const zp_live *owner) {
    (void)source, (void)arguments, (void)owner;
    return zp_say_failed("this zprof was built without libmicrohttpd; install it (Debian: "
                         "libmicrohttpd-dev) and build again, or write the same page to a file "
                         "with `zprof view --html -o FILE`");
}
#endif

static bool add_operands(zp_profile_files *files, const zp_arguments *arguments) {
    size_t index;
    for (char **path = arguments->operands; *path; path++)
        if (!zp_profile_files_add(files, *path, &index)) return false;
    return true;
}

static int serve_live(zp_live *live, const zp_arguments *arguments, zp_site_content settings) {
    bool is_toggle = zp_arguments_has(arguments, ZP_OPTION_TOGGLE);
    ecoprof_error error;
    zp_toggle_outcome outcome = is_toggle ? zp_toggle_server(live, &error) : ZP_TOGGLE_SERVE;
    if (outcome == ZP_TOGGLE_STOPPED) {
        zp_say("the server for %s has stopped", live->label);
        return ZP_EXIT_DONE;
    }
    /* Only a full reading has the history. */
    bool has_range = zp_range_is_given(arguments, ZP_RANGE_OPTIONS);
    ecoprof *first =
        outcome == ZP_TOGGLE_SERVE
            ? zp_live_read(live, has_range ? ZP_ALL_SNAPSHOTS : ZP_NO_SNAPSHOTS, &error)
            : NULL;
    if (!first) return zp_say_failed("%s", error.message);
    if (!(first = zp_range_apply(arguments, ZP_RANGE_OPTIONS, first))) return ZP_EXIT_FAILED;
    zp_profile_process process = {live, settings, .shown = {first, .path = live->label},
                                  .range = zp_range_from(arguments, ZP_RANGE_OPTIONS)};
    int status = serve(zp_profile_process_source(&process), arguments, is_toggle ? live : NULL);
    ecoprof_free((ecoprof *)process.shown.profile);
    return status;
}

static int serve_process(const zp_arguments *arguments, zp_site_content settings) {
    if (arguments->operand_count || zp_arguments_has(arguments, ZP_OPTION_SNAPSHOTS))
        return zp_say_misused(
            "--pid goes with neither FILES nor --snapshots; choose the snapshots on the page");
    ecoprof_error error;
    if (zp_arguments_has(arguments, ZP_OPTION_TOGGLE) && !zp_toggle_detach(&error))
        return zp_say_failed("%s", error.message);
    zp_live live;
    int status = zp_live_from(zp_arguments_text(arguments, ZP_OPTION_PID), &live);
    if (status != ZP_EXIT_DONE) return status;
    status = serve_live(&live, arguments, settings);
    zp_live_close(&live);
    return status;
}

static int ui(const zp_arguments *arguments) {
    zp_report_options options = {0};
    int status = zp_report_options_from(arguments, &options);
    if (status != ZP_EXIT_DONE) return status;
    zp_site_content settings = {.filters = options.filters, .rows = options.rows};
    if (zp_arguments_has(arguments, ZP_OPTION_PID)) return serve_process(arguments, settings);

    const char *snapshots = zp_arguments_text(arguments, ZP_OPTION_SNAPSHOTS);
    char *first = zp_format("%s", snapshots ? snapshots : ""), *comma = strchr(first, ',');
    if (comma) *comma = '\0';
    zp_profile_files files = {zp_range_from(arguments, ZP_RANGE_OPTIONS), .settings = settings};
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
    status = is_ready ? serve(zp_profile_files_source(&files), arguments, NULL) : ZP_EXIT_FAILED;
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
        "Any two FILES can be compared. `zprof view --html` writes the same page to one file.\n"
        "With --pid it also serves /debug/pprof/, for go tool pprof, Pyroscope and Parca.\n",
    .examples =
        (const zp_example[]){
            {"zprof ui", "the newest profile"},
            {"zprof ui before.ecoprof after.ecoprof", "two profiles, and what changed"},
            {"zprof ui app.ecoprof --snapshots 1,3", "what grew between two heap snapshots"},
            {"zprof ui --pid 4711", "a running program, with buttons that control it"},
            {0}},
    .groups = ZP_IN(PROCESS) | ZP_IN(SERVER) | ZP_IN(RANGE) | ZP_IN(FILTER),
    .most_operands = ZP_ANY_NUMBER,
    .run = ui,
};

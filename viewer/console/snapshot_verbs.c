/* The verbs for whole snapshots. */
#include <string.h>

#include "actions/leak_arguments.h"
#include "actions/open_profile.h"
#include "actions/serialize.h"
#include "analysis/heap/sums.h"
#include "cli/messages.h"
#include "console/verbs.h"
#include "output/figures.h"
#include "output/grid.h"
#include "views/views.h"

static bool print_growth(const zp_console *console, const ecoprof *profile, const char *since,
                         const char *snapshot, ecoprof_error *error) {
    zp_report_options options = {
        .view = ZP_VIEW_HEAP, .is_growth_only = true, .since = since, .snapshot = snapshot};
    return zp_report_print(profile, zp_console_label(console), &options, stdout, error);
}

bool zp_verb_snapshot(zp_console *console, char **words, ecoprof_error *error) {
    ecoprof *profile = zp_live_take_snapshot(console->live, words[0], error);
    if (!profile) return false;
    zp_console_use(console, 0);
    bool is_printed = print_growth(console, profile, NULL, NULL, error);
    ecoprof_free(profile);
    return is_printed;
}

bool zp_verb_list(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    if (!zp_console_read(console, error)) return false;
    const ecoprof *profile = console->profile;
    zp_grid grid = {{{"snapshot", ZP_COLUMN_FIGURE},
                     {"after", ZP_COLUMN_FIGURE},
                     {"blocks", ZP_COLUMN_FIGURE},
                     {"bytes", ZP_COLUMN_FIGURE},
                     {"title", ZP_COLUMN_TEXT}},
                    .column_count = 5};
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        const ecoprof_snapshot *snapshot = &profile->snapshots.items[i];
        zp_heap_amount all = zp_snapshot_total(snapshot);
        zp_grid_take(&grid, zp_format("%u", snapshot->uid));
        zp_grid_text(&grid, zp_duration((int64_t)snapshot->time_ns).text);
        zp_grid_text(&grid, zp_count(all.blocks).text);
        zp_grid_text(&grid, zp_bytes(all.bytes).text);
        zp_grid_text(&grid, ecoprof_text(profile, snapshot->title));
    }
    zp_style style = zp_style_of(stdout);
    zp_grid_print(&grid, &style, stdout);
    zp_grid_free(&grid);
    if (!profile->snapshots.count) puts("no snapshots");
    return true;
}

bool zp_verb_compare(zp_console *console, char **words, ecoprof_error *error) {
    if (!zp_console_read(console, error)) return false;
    if (console->profile->snapshots.count < 2)
        return ecoprof_fail(error, "there are not two snapshots to compare; take %s",
                            console->live ? "another with `snapshot`"
                                          : "them with `zprof snapshot`");
    return print_growth(console, console->profile, words[0], words[0] ? words[1] : NULL, error);
}

static bool find(zp_console *console, const char *name, size_t *index, ecoprof_error *error) {
    if (!zp_console_read(console, error)) return false;
    if (zp_snapshot_choose(console->profile, name, index, error)) return true;
    return ecoprof_fail(error, "there is no snapshot '%s'; `list` shows those there are", name);
}

bool zp_verb_save(zp_console *console, char **words, ecoprof_error *error) {
    size_t index;
    if (console->path && zp_profile_protect(console->path, words[1]) != ZP_EXIT_DONE) return false;
    if (!find(console, words[0], &index, error)) return false;
    zp_leaks_settle(console->profile, &(zp_suppressions){0}, words[0]);
    if (!zp_snapshot_write(console->profile, index, words[1], error)) return false;
    zp_message_disarm(words[1]);
    printf("snapshot %u is in %s\n", zp_snapshot_at(console->profile, index)->uid, words[1]);
    return true;
}

static bool delete_one(zp_console *console, size_t index, ecoprof_error *error) {
    zp_order order = {ZP_ORDER_DELETE_SNAPSHOT,
                      .uid = zp_snapshot_at(console->profile, index)->uid};
    if (!zp_target_send(&console->live->process, &order, error)) return false;
    if (console->uid == order.uid) zp_console_use(console, 0);
    printf("deleted snapshot %u\n", order.uid);
    return true;
}

bool zp_verb_delete(zp_console *console, char **words, ecoprof_error *error) {
    size_t index;
    if (strcmp(words[0], "all") != 0)
        return find(console, words[0], &index, error) && delete_one(console, index, error);
    bool is_done = zp_console_read(console, error);
    for (index = 0; is_done && index < console->profile->snapshots.count; index++)
        is_done = delete_one(console, index, error);
    return is_done;
}

bool zp_verb_use(zp_console *console, char **words, ecoprof_error *error) {
    size_t index;
    if (!find(console, words[0], &index, error)) return false;
    zp_console_use(console, zp_snapshot_at(console->profile, index)->uid);
    printf("walking snapshot %u\n", console->uid);
    return true;
}

/* The first part that the page loads: which profiles there are, and what each has recorded. */
#include <stdlib.h>

#include "analysis/checks/warnings.h"
#include "analysis/heap/view.h"
#include "analysis/history/history.h"
#include "analysis/history/range.h"
#include "analysis/memory/runtime_blocks.h"
#include "containers/strings.h"
#include "output/figures.h"
#include "web/parts/parts.h"

static const char *const unit_names[] = {
    [ZP_UNIT_COUNT] = "count", [ZP_UNIT_BYTES] = "bytes", [ZP_UNIT_NANOSECONDS] = "ns"};

static bool is_second_name(const zp_selection *selection, zp_metric metric) {
    return metric == ZP_METRIC_SELF ||
           (metric == ZP_METRIC_CPU && !zp_selection_shows_elapsed(selection));
}

bool zp_metric_is_offered(const zp_selection *selection, zp_metric metric) {
    return !is_second_name(selection, metric) && zp_metric_is_recorded(selection->profile, metric);
}

zp_metric zp_metric_with_same_rows(const zp_selection *selection, zp_metric metric) {
    const ecoprof_table *table = zp_selection_rows(selection, metric).table;
    for (zp_metric first = 0; first < metric; first++)
        if (zp_metric_is_offered(selection, first) &&
            zp_selection_rows(selection, first).table == table)
            return first;
    return metric;
}

static void describe_unit(const zp_estimates *estimates, zp_metric metric, json_object *row) {
    const char *name = unit_names[zp_metrics[metric].unit];
    if (!estimates->of_metric[metric]) {
        zp_json_set_text(row, "unit", name);
        return;
    }
    json_object *unit = zp_json_set_object(row, "unit");
    zp_json_set_text(unit, "estimateOf", name);
    zp_json_set_number(unit, "sampleBytes", estimates->sample_bytes);
}

static void describe_metrics(const zp_selection *selection, json_object *metrics) {
    const ecoprof *profile = selection->profile;
    zp_estimates estimates = zp_estimates_of(profile);
    zp_selection own_blocks = zp_select_without_runtime_blocks(selection);
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        if (is_second_name(selection, metric)) continue;
        json_object *row = zp_json_add_row(metrics);
        zp_json_set_number(row, "id", metric);
        zp_json_set_text(row, "name", zp_metrics[metric].name);
        describe_unit(&estimates, metric, row);
        zp_json_set_text(row, "remedy", zp_metric_remedy(profile, metric));
        zp_json_set_number(row, "rows", zp_metric_with_same_rows(selection, metric));
        zp_json_set_flag(row, "isRecorded", zp_metric_is_recorded(profile, metric));
        zp_json_set_flag(row, "isEstimate", zp_metric_is_estimate(profile, metric));
        zp_json_set_number(row, "total", zp_total(selection, metric));
        const zp_selection *shown = metric == ZP_METRIC_LIVE_BYTES ? &own_blocks : selection;
        zp_json_set_text(row, "best", zp_total_figure(shown, metric, NULL).text);
    }
    free(own_blocks.marks);
}

static void describe_threads(const ecoprof *profile, json_object *threads) {
    for (size_t id = 1; id < profile->threads.count; id++) {
        const ecoprof_thread *thread = &profile->threads.items[id];
        json_object *row = zp_json_add_row(threads);
        zp_json_set_number(row, "id", (int64_t)id);
        zp_json_set_text(row, "name", ecoprof_text(profile, thread->name));
        zp_json_set_number(row, "tid", thread->tid);
        zp_json_set_number(row, "count", thread->thread_count);
    }
}

static void describe_routes(const ecoprof *profile, json_object *routes) {
    bool *is_route = zp_allocate(profile->strings.count, sizeof *is_route);
    for (size_t i = 0; i < profile->tables.count; i++) {
        const ecoprof_table *table = profile->tables.items[i];
        const int64_t *names = ecoprof_find_column(table, "route", ECOPROF_STRING);
        for (size_t row = 0; names && row < table->row_count; row++) is_route[names[row]] = true;
    }
    for (ecoprof_string id = 1; id < profile->strings.count; id++) {
        if (!is_route[id]) continue;
        json_object *row = zp_json_add_row(routes);
        zp_json_set_number(row, "id", id);
        zp_json_set_text(row, "name", ecoprof_text(profile, id));
    }
    free(is_route);
}

static void describe_snapshots(const ecoprof *profile, json_object *snapshots) {
    for (size_t i = 0; i < zp_snapshot_count(profile); i++) {
        const ecoprof_snapshot *snapshot = zp_snapshot_at(profile, i);
        json_object *row = zp_json_add_row(snapshots);
        zp_json_set_number(row, "uid", snapshot->uid);
        zp_json_set_text(row, "title", ecoprof_text(profile, snapshot->title));
        zp_json_set_number(row, "timeNs", (int64_t)snapshot->time_ns);
    }
}

static void take_warnings(zp_warnings warnings, json_object *texts) {
    for (size_t i = 0; i < warnings.count; i++) zp_part_push_text(texts, warnings.items[i]);
    zp_strings_free(&warnings);
}

/* The bounds of a profile that has been narrowed already. */
static void describe_range(const ecoprof *profile, json_object *row) {
    zp_range range;
    int64_t run_ns;
    char *text = zp_range_of(profile, &range, &run_ns)
                     ? zp_format("--from %s --to %s", zp_moment_text(range.from_ns).text,
                                 zp_moment_text(range.to_ns).text)
                     : NULL;
    zp_json_set_text(row, "range", text);
    free(text);
}

static void describe_profile(const zp_selection *selection, const zp_site_profile *shown,
                             json_object *row) {
    const ecoprof *profile = selection->profile;
    char *ending = zp_describe_ending(&profile->run);
    zp_json_set_text(row, "path", shown->path);
    zp_json_set_flag(row, "hasHistory", zp_history_of(profile).count);
    describe_range(profile, row);
    zp_json_set_text(row, "notice", shown->notice);
    zp_json_set_text(row, "program", ecoprof_text(profile, profile->run.program));
    zp_json_set_text(row, "ending", ending);
    zp_json_set_number(row, "wallNs", (int64_t)profile->run.wall_ns);
    zp_json_set_flag(row, "isTimeElapsed", zp_selection_shows_elapsed(selection));
    take_warnings(zp_warnings_of(selection), zp_json_set_array(row, "warnings"));
    take_warnings(zp_warnings_apart_from_cpu(selection),
                  zp_json_set_array(row, "warningsApartFromCpu"));
    describe_metrics(selection, zp_json_set_array(row, "metrics"));
    describe_threads(profile, zp_json_set_array(row, "threads"));
    describe_routes(profile, zp_json_set_array(row, "routes"));
    describe_snapshots(profile, zp_json_set_array(row, "snapshots"));
    zp_json_set_flag(row, "prefersPeak", zp_snapshot_prefers_peak(profile));
    size_t last;
    ecoprof_error lack;
    zp_json_set_text(row, "noSnapshot",
                     zp_snapshot_count(profile) || zp_snapshot_choose(profile, NULL, &last, &lack)
                         ? NULL
                         : lack.message);
    free(ending);
}

static void describe_filters(const zp_filters *filters, json_object *texts) {
    const char *const given[][2] = {{"focus", filters->focus},
                                    {"ignore", filters->ignore},
                                    {"thread", filters->thread},
                                    {"route", filters->route}};
    for (size_t i = 0; i < ZP_COUNT_OF(given); i++)
        if (given[i][1]) zp_part_take_text(texts, zp_format("--%s %s", given[i][0], given[i][1]));
}

bool zp_part_index(const zp_part_request *request, zp_part *part) {
    const zp_site_content *content = &request->site->content;
    zp_json_set_text(part->json, "opening", content->opening);
    zp_json_set_flag(part->json, "isMine", content->filters.mine);
    zp_json_set_flag(part->json, "isServed", content->is_served);
    zp_json_set_flag(part->json, "isLive", content->is_live);
    describe_filters(&content->filters, zp_json_set_array(part->json, "filters"));
    json_object *profiles = zp_json_set_array(part->json, "profiles");
    for (size_t i = 0; i < content->profile_count; i++)
        describe_profile(zp_site_selection(request->site, i, false), &content->profiles[i],
                         zp_json_add_row(profiles));
    return true;
}

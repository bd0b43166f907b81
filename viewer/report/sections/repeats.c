/* The runs that --repeat made. All else in a report is of the last of them. */
#include "analysis/combine/repeats.h"

#include <math.h>

#include "output/figures.h"
#include "report/section.h"

static void print(const zp_report *report, zp_page *page) {
    zp_series elapsed = zp_series_of(report->profile, ZP_ELAPSED);
    if (elapsed.count < 2) return;
    zp_page_paragraph(
        page, ZP_INK_PLAIN, "", "This is the last of %s, which took %s to %s, and %s on average.",
        zp_counted((int64_t)elapsed.count, "run").text, zp_duration(elapsed.least).text,
        zp_duration(elapsed.most).text, zp_duration(llround(elapsed.mean)).text);
}

static void describe_series(const ecoprof *profile, const char *name, zp_metric unit_of,
                            json_object *totals) {
    zp_series series = zp_series_of(profile, name);
    if (!series.count) return;
    const int64_t amounts[] = {llround(series.mean), llround(sqrt(series.variance)), series.least,
                               series.most};
    static const char *const keys[] = {"mean", "deviation", "min", "max"};
    json_object *object = zp_json_set_object(totals, name);
    for (size_t i = 0; i < ZP_COUNT_OF(keys); i++)
        zp_json_set_amount(object, keys[i], unit_of, amounts, i);
}

static void describe(const zp_report *report, json_object *root) {
    json_object_object_add(root, "runs", NULL);
    if (zp_run_count(report->profile) < 2) return;
    json_object *runs = zp_json_set_object(root, "runs");
    zp_json_set_number(runs, "count", (int64_t)zp_run_count(report->profile));
    json_object *totals = zp_json_set_object(runs, "totals");
    describe_series(report->profile, ZP_ELAPSED, ZP_METRIC_TIME, totals);
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
        if (zp_metric_is_recorded(report->profile, metric))
            describe_series(report->profile, zp_metrics[metric].name, metric, totals);
}

const zp_section zp_section_repeats = {ZP_IN_EVERY_VIEW, print, ZP_IN_EVERY_VIEW, describe};

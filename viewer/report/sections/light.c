/* Light mode: which of the report's figures are estimates, and what was not counted at all. */
#include "output/figures.h"
#include "report/section.h"

static void print(const zp_report *report, zp_page *page) {
    if (!zp_profile_is_light(report->profile)) return;
    int64_t sample_bytes = zp_estimates_of(report->profile).sample_bytes;
    zp_figure spacing = {""};
    if (sample_bytes)
        snprintf(spacing.text, sizeof spacing.text, ", from a stack in every %.20s allocated",
                 zp_bytes(sample_bytes).text);
    zp_page_paragraph(page, ZP_INK_HEADING, "Light mode",
                      ": ~ is an estimate%s, and ± its error if over 10%%. Leaks, copies and "
                      "arenas need a run without --light.",
                      spacing.text);
}

static void describe(const zp_report *report, json_object *root) {
    json_object_object_add(root, "light", NULL);
    if (!zp_profile_is_light(report->profile)) return;
    zp_estimates estimates = zp_estimates_of(report->profile);
    json_object *light = zp_json_set_object(root, "light");
    zp_json_set_number(light, "sample_bytes", estimates.sample_bytes);
    json_object *names = zp_json_set_array(light, "estimated_metrics");
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
        if (estimates.of_metric[metric])
            json_object_array_add(names, zp_json_text(zp_metrics[metric].name));
}

const zp_section zp_section_light = {ZP_IN_EVERY_VIEW & ~(ZP_IN_VIEW(HEAP) | ZP_IN_VIEW(WAITS)),
                                     print, ZP_IN_EVERY_VIEW, describe};

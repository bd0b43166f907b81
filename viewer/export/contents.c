/* Readers open with their first metric, so that is one which has something to show. */
#include "export/contents.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"
#include "terminal/text.h"

static void list_metrics(const zp_selection *selection, zp_export_contents *contents) {
    bool has_opening = false;
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) {
        if (!zp_metric_is_recorded(selection->profile, metric) || metric == ZP_METRIC_SELF ||
            (metric == ZP_METRIC_TIME && !zp_selection_shows_elapsed(selection)))
            continue;
        size_t position = contents->metric_count++;
        if (!has_opening && zp_total(selection, metric) > 0) {
            memmove(contents->metrics + 1, contents->metrics, position * sizeof(zp_metric));
            has_opening = true;
            position = 0;
        }
        contents->metrics[position] = metric;
    }
}

zp_export_contents zp_export_contents_of(const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    zp_export_contents contents = {.name_count = profile->functions.count};
    list_metrics(selection, &contents);
    zp_names names = {
        .profile = profile, .full = selection->filters.full_names, .tell_overloads = true};
    for (ecoprof_id id = 0; id < contents.name_count; id++) zp_names_add(&names, id);
    zp_names_settle(&names);
    contents.names = zp_allocate(contents.name_count, sizeof *contents.names);
    for (ecoprof_id id = 0; id < contents.name_count; id++)
        contents.names[id] = zp_text_printable(zp_names_get(&names, id));
    zp_names_free(&names);
    return contents;
}

void zp_export_contents_free(zp_export_contents *contents) {
    for (size_t id = 0; id < contents->name_count; id++) free(contents->names[id]);
    free(contents->names);
}

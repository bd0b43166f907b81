/* Time in the run: the range that a report covers, or else a spike or a growth worth narrowing to.
 */
#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/history/episodes.h"
#include "analysis/history/history.h"
#include "containers/strings.h"
#include "output/figures.h"
#include "report/section.h"

#define NS_PER_US 1000

static const char *const kind_names[] = {[ZP_EPISODE_SPIKE] = "spike",
                                         [ZP_EPISODE_REPEATED] = "repeated",
                                         [ZP_EPISODE_GROWTH] = "growth"};

static void print_episode(const zp_report *report, zp_page *page) {
    zp_episode episode = zp_episode_of(report->mine);
    if (!episode.kind) return;
    const ecoprof_frame *frame = &report->profile->frames.items[episode.frame];
    char *place = zp_frame_label(report->profile, frame);
    zp_figure figures[] = {
        zp_marked_amount(&page->estimates, ZP_METRIC_LIVE_BYTES, episode.start_bytes),
        zp_marked_amount(&page->estimates, ZP_METRIC_LIVE_BYTES, episode.top_bytes),
        zp_marked_amount(&page->estimates, ZP_METRIC_LIVE_BYTES, episode.frame_bytes)};
    char *title =
        episode.kind == ZP_EPISODE_REPEATED
            ? zp_format("Highest of %u rises", episode.count)
            : zp_format("%s", episode.kind == ZP_EPISODE_SPIKE ? "Spike" : "Steady growth");
    zp_range range = episode.range;
    char *options = zp_format("--from %s --to %s", zp_moment_text(range.from_ns).text,
                              zp_moment_text(range.to_ns).text);
    zp_page_paragraph(page, ZP_INK_HEADING, title, ": heap from %s to %s, %s of it at %s; see %s",
                      figures[0].text, figures[1].text, figures[2].text, place, options);
    zp_page_link_ending(page, options, (zp_destination){"overview", range.from_ns, range.to_ns});
    free(options);
    free(title);
    free(place);
}

static bool shows_episode(const zp_report *report) {
    return 1u << report->options->view &
           (ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(ALLOCATIONS) | ZP_IN_VIEW(GC_STATS));
}

static void print(const zp_report *report, zp_page *page) {
    zp_range range;
    int64_t run_ns;
    if (!zp_range_of(report->profile, &range, &run_ns)) {
        if (shows_episode(report)) print_episode(report, page);
        return;
    }
    zp_page_paragraph(
        page, ZP_INK_HEADING, "Range", ": %s to %s of a run of %s. Live bytes are as at its end.%s",
        zp_moment_text(range.from_ns).text, zp_moment_text(range.to_ns).text,
        zp_moment_text(run_ns).text,
        report->options->view == ZP_VIEW_GC_STATS ? " The split of the RSS and the allocator's own "
                                                    "figures are known only for the whole run."
                                                  : "");
}

static void describe_bounds(zp_range range, json_object *object) {
    zp_json_set_number(object, "from_us", range.from_ns / NS_PER_US);
    zp_json_set_number(object, "to_us", range.to_ns / NS_PER_US);
}

static void describe_episode(const zp_report *report, json_object *root) {
    const ecoprof *profile = report->profile;
    zp_episode episode = zp_episode_of(report->mine);
    json_object_object_add(root, "episode", NULL);
    if (!episode.kind) return;
    const ecoprof_frame *frame = &profile->frames.items[episode.frame];
    json_object *object = zp_json_set_object(root, "episode");
    zp_json_set_text(object, "kind", kind_names[episode.kind]);
    zp_json_set_number(object, "count", episode.count ? episode.count : 1);
    describe_bounds(episode.range, object);
    zp_json_set_number(object, "start_bytes", episode.start_bytes);
    zp_json_set_number(object, "top_bytes", episode.top_bytes);
    zp_json_set_text(object, "function",
                     ecoprof_text(profile, profile->functions.items[frame->function].name));
    zp_json_set_text(object, "file", ecoprof_text(profile, frame->file));
    zp_json_set_number(object, "line", frame->line);
    zp_json_set_number(object, "line_bytes", episode.frame_bytes);
}

static void describe(const zp_report *report, json_object *root) {
    zp_range range;
    int64_t run_ns;
    bool is_range = zp_range_of(report->profile, &range, &run_ns);
    zp_json_set_flag(root, "has_history", is_range || zp_history_of(report->profile).count);
    json_object_object_add(root, "range", NULL);
    if (is_range) {
        json_object *object = zp_json_set_object(root, "range");
        describe_bounds(range, object);
        zp_json_set_number(object, "run_us", run_ns / NS_PER_US);
    }
    if (shows_episode(report)) describe_episode(report, root);
}

const zp_section zp_section_history = {ZP_IN_EVERY_VIEW, print, ZP_IN_EVERY_VIEW, describe};

/* Prints the patch, and accounts for the advice that is not in it. */
#include "export/patch.h"

#include "analysis/calls/lines.h"
#include "output/figures.h"
#include "patch/patch.h"
#include "terminal/progress.h"
#include "terminal/text.h"

/* Frees the message. */
static void say(char *message) {
    char *printable = zp_text_printable(message);
    fprintf(stderr, "zprof: %s\n", printable);
    free(printable);
    free(message);
}

static size_t account(const ecoprof *profile, const zp_advice_list *list, const zp_patch *patch) {
    size_t made = 0;
    int64_t allocs = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (zp_patch_has(patch, list, i)) {
            made++;
            allocs += list->items[i].saves.allocs;
        }
        if (!patch->refusals.items[i]) continue;
        const ecoprof_frame *frame = &profile->frames.items[list->items[i].place];
        char *place = zp_place(profile, frame->function, frame->file, frame->line);
        say(zp_format("advice %zu (%s) is left out, because %s", i + 1, place,
                      patch->is_applied[i]
                          ? "the source has changed since the build, and has it already"
                          : patch->refusals.items[i]));
        free(place);
    }
    if (made)
        say(zp_format("the patch follows %zu of %s of advice, and should save %s", made,
                      zp_counted((int64_t)list->count, "piece").text,
                      zp_counted(allocs, "allocation").text));
    return made;
}

bool zp_patch_write(const ecoprof *profile, const zp_report_options *options, FILE *out,
                    ecoprof_error *error) {
    zp_filters filters = options->filters;
    filters.mine = filters.past_wrappers = true;
    zp_selection mine = zp_select(profile, filters);
    zp_advice_list list = zp_advise(&mine);
    zp_advice_list_cut(&list, options->rows);
    zp_patch patch;
    bool is_done = zp_patch_make(&mine, &list, &patch, error);
    zp_progress_stop();
    if (is_done && account(profile, &list, &patch))
        zp_diff_write(&patch.insertions, patch.folder, out);
    else if (is_done && patch.is_stale)
        is_done = ecoprof_fail(
            error, "the source has changed, so there is no patch; build and run the program again");
    else if (is_done)
        say(zp_format("there is nothing that can safely be patched; `zprof view --advice` %s",
                      list.count ? "says what to change by hand" : "says why"));
    zp_patch_free(&patch);
    zp_advice_list_free(&list);
    zp_selection_free(&mine);
    return is_done;
}

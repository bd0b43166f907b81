/* Words for a saving, for its grounds, and for what more another run could tell. */
#include "report/advice_words.h"

#include <math.h>

#include "output/figures.h"

char *zp_advice_saving(const zp_advice_list *list, const zp_advice *advice) {
    zp_strings parts = {0};
    double percent = list->total.cpu_ns > 0
                         ? round(100 * (double)advice->saves.cpu_ns / (double)list->total.cpu_ns)
                         : 0;
    if (advice->saves.allocs)
        ZP_PUSH(&parts, zp_format("%s%s", advice->is_estimate ? "~" : "",
                                  zp_counted(advice->saves.allocs, "allocation").text));
    if (advice->held_bytes)
        ZP_PUSH(&parts, zp_format("%s of the heap", zp_bytes(advice->held_bytes).text));
    if (advice->wait_ns)
        ZP_PUSH(&parts, zp_format("up to %s of waiting", zp_duration(advice->wait_ns).text));
    if (percent > 0 || !parts.count) ZP_PUSH(&parts, zp_format("about %.0f%% of CPU", percent));
    char *sentence = zp_format("Saves");
    for (size_t i = 0; i < parts.count; i++) {
        bool is_last = i + 1 == parts.count;
        char *longer = zp_format("%s%s%s%s", sentence,
                                 !i        ? " "
                                 : is_last ? " and "
                                           : ", ",
                                 parts.items[i], is_last ? "." : "");
        free(sentence);
        sentence = longer;
    }
    zp_strings_free(&parts);
    return sentence;
}

const char *zp_advice_grounds(const zp_advice *advice) {
    if (advice->rests_on_run) return "This rests on what this run did.";
    if (advice->fix.kind == ZP_FIX_PARAMETER && !advice->fix.holds_for_any_caller)
        return "Proved for this call.";
    return advice->fix.kind != ZP_FIX_NONE ? "Proved for any input." : NULL;
}

static bool has_own_lines(const zp_selection *mine,
                          bool (*test)(const ecoprof *, const ecoprof_function *)) {
    const ecoprof *profile = mine->profile;
    for (size_t id = 1; id < profile->functions.count; id++) {
        const ecoprof_function *function = &profile->functions.items[id];
        if (mine->is_own[id] && function->file && (!test || test(profile, function))) return true;
    }
    return false;
}

static bool is_cxx(const ecoprof *profile, const ecoprof_function *function) {
    const char *file = ecoprof_text(profile, function->file);
    return zp_ends_with(file, ".cpp") || zp_ends_with(file, ".cc") || zp_ends_with(file, ".cxx") ||
           (zp_starts_with(ecoprof_text(profile, function->linkage_name), "_Z") &&
            !zp_ends_with(file, ".rs"));
}

static const char *gap_of_copies(const zp_selection *mine) {
    if (ecoprof_find_table(mine->profile, "copies") || !has_own_lines(mine, is_cxx)) return NULL;
    return "For advice on needless copies, build with `zprof c++ --profile`.";
}

const char *zp_advice_gap_of_shrink(const zp_selection *mine, bool only_reserved) {
    if (!zp_shrink_needs_snapshot(mine, only_reserved)) return NULL;
    return "Vectors hold much of the heap. For advice on their unused room, run with --heap.";
}

const char *zp_advice_main_gap(const zp_selection *mine) {
    return gap_of_copies(mine) ?: zp_advice_gap_of_shrink(mine, true);
}

zp_strings zp_advice_gaps(const zp_selection *mine) {
    const ecoprof *profile = mine->profile;
    const char *gaps[] = {
        has_own_lines(mine, NULL) ? NULL
                                  : "Advice needs the lines of your source: build with `-g`, or "
                                    "name your code with --own.",
        gap_of_copies(mine),
        zp_advice_gap_of_shrink(mine, false),
        zp_profile_is_light(profile)
            ? "Light mode sees few allocations. For all the advice, run without --light."
            : NULL,
        profile->threads.count > 2 && !ecoprof_find_table(profile, "waits")
            ? "For advice on locks, run with --waits."
            : NULL,
    };
    zp_strings sentences = {0};
    for (size_t i = 0; i < ZP_COUNT_OF(gaps); i++)
        if (gaps[i]) ZP_PUSH(&sentences, zp_format("%s", gaps[i]));
    return sentences;
}

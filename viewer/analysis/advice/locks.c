/* Finds the code that holds a lock while other threads wait for it. Its place is the release. */
#include <stdlib.h>
#include <string.h>

#include "analysis/advice/advice.h"
#include "analysis/source/names.h"
#include "analysis/threads/holders.h"

#define LEAST_WAIT_NS 5000000
#define LEAST_PART_OF_RUN 100
/* Holds that cause less than this are over before a waiter is properly asleep. The trouble is then
 * how often the lock is taken, and not what is done under it. */
#define BRIEF_HOLD_NS 50000

static bool has_any(const char *name, const char *const *words) {
    for (; *words; words++)
        if (strcasestr(name, *words)) return true;
    return false;
}

/* Programs wrap their locks, and a wrapper's line is the same for every holder. */
static bool only_releases(const char *name) {
    static const char *const locks[] = {"mutex",  "mtx",   "guard",  "critical",
                                        "rwlock", "_lock", "locker", NULL};
    static const char *const releases[] = {"release", "leave", "exit", "~", NULL};
    char *plain = zp_name_shorten(name, 0);
    bool is_of_lock = has_any(plain, locks) || strstr(plain, "Lock") || strstr(plain, "~lock");
    bool result = strcasestr(zp_name_last_part(plain), "unlock") ||
                  (is_of_lock && has_any(plain, releases)) ||
                  (strcasestr(plain, "cond") && strcasestr(zp_name_last_part(plain), "wait"));
    free(plain);
    return result;
}

static ecoprof_id place_of_holder(const zp_advisor *advisor, ecoprof_id stack) {
    const ecoprof *profile = advisor->profile;
    ecoprof_id place = advisor->clauses.of_stack[stack];
    while (place &&
           only_releases(zp_function_name(profile, profile->frames.items[place].function, false))) {
        stack = profile->stacks.items[advisor->mine->shown[stack]].parent;
        if (!advisor->clauses.of_stack[stack]) break;
        place = advisor->clauses.of_stack[stack];
    }
    return place;
}

static char *wording_for(const ecoprof *profile, const zp_holder *holder) {
    const char *quote = holder->lock ? "`" : "";
    const char *name = holder->lock ? ecoprof_text(profile, holder->lock) : "the lock";
    bool is_brief = holder->holds > holder->caused_ns / BRIEF_HOLD_NS;
    return zp_format(is_brief ? "Threads compete for %s%s%s, released here: take it less often, "
                                "or split it."
                              : "Threads wait for %s%s%s until here: do less while it is held.",
                     quote, name, quote);
}

void zp_find_lock_holders(zp_advisor *advisor) {
    const ecoprof *profile = advisor->profile;
    zp_metric_rows rows = zp_selection_rows(advisor->mine, ZP_METRIC_CAUSED_WAIT);
    if (!rows.row_count) return;
    zp_groups places = {zp_allocate(profile->stacks.count, sizeof(uint32_t)),
                        advisor->clauses.count};
    for (size_t row = 0; row < rows.row_count; row++)
        if (!places.of_stack[rows.stacks[row]])
            places.of_stack[rows.stacks[row]] = place_of_holder(advisor, rows.stacks[row]);
    zp_holders holders = zp_holders_by(advisor->mine, &places);
    for (size_t i = 0; i < holders.count; i++) {
        const zp_holder *holder = &holders.items[i];
        if (holder->caused_ns < LEAST_WAIT_NS ||
            (uint64_t)holder->caused_ns < profile->run.wall_ns / LEAST_PART_OF_RUN)
            break;
        zp_advice_add(advisor, (zp_advice){.kind = ZP_ADVICE_LOCK,
                                           .place = holder->group,
                                           .text = wording_for(profile, holder),
                                           .wait_ns = holder->caused_ns});
    }
    free(holders.items);
    free(places.of_stack);
}

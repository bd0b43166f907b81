/* Runs the finders, shares the costs out among their claims, and ranks what they found. */
#include "analysis/advice/advice.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/calls/lines.h"
#include "analysis/costs/estimates.h"

#define NEGLIGIBLE_SHARE 0.01

static void (*const finders[])(zp_advisor *) = {
    zp_find_needless_copies,
    zp_find_lock_holders,
    zp_find_storage_advice,
};

typedef struct {
    uint32_t advice;
    ecoprof_id stack;
    zp_saving part;
    bool is_proven; /* of the advice, as is `worth`: they order the claims */
    double worth;
} claim;

struct zp_findings {
    ZP_ARRAY(zp_advice) advice;
    ZP_ARRAY(claim) claims;
    /* Most stacks only lead to others, so a stack has a number in `costs`, and 0 costs nothing. */
    uint32_t *cost_numbers;
    ZP_ARRAY(zp_saving) costs;
};

/* What the shares of a saving are shares of. */
typedef struct {
    zp_saving total;
    int64_t peak_bytes, wait_ns;
} whole_run;

const char *zp_advice_kind_name(zp_advice_kind kind) {
#define KIND_NAME(id, name) name,
    static const char *const names[] = {ZP_ADVICE_KINDS(KIND_NAME)};
    return names[kind];
}

uint32_t zp_advice_add(zp_advisor *advisor, zp_advice advice) {
    ZP_PUSH(&advisor->findings->advice, advice);
    return advisor->findings->advice.count;
}

zp_advice *zp_advice_at(zp_advisor *advisor, uint32_t advice) {
    return &advisor->findings->advice.items[advice - 1];
}

void zp_advice_claim(zp_advisor *advisor, uint32_t advice, ecoprof_id stack, zp_saving part) {
    if (part.allocs > 0 || part.bytes > 0 || part.cpu_ns > 0)
        ZP_PUSH(&advisor->findings->claims,
                (claim){.advice = advice, .stack = stack, .part = part});
}

static void sum_costs(const zp_selection *mine, struct zp_findings *findings) {
    findings->cost_numbers = zp_allocate(mine->profile->stacks.count, sizeof(uint32_t));
    ZP_PUSH(&findings->costs, (zp_saving){0});
    static const zp_metric metrics[] = {ZP_METRIC_ALLOCS, ZP_METRIC_ALLOC_BYTES, ZP_METRIC_CPU};
    for (size_t i = 0; i < ZP_COUNT_OF(metrics); i++) {
        zp_metric_rows rows = zp_selection_rows(mine, metrics[i]);
        for (size_t row = 0; row < rows.row_count; row++) {
            if (!rows.amounts[row] || !zp_selection_keeps(mine, &rows, row)) continue;
            uint32_t *number = &findings->cost_numbers[rows.stacks[row]];
            if (!*number) {
                *number = findings->costs.count;
                ZP_PUSH(&findings->costs, (zp_saving){0});
            }
            int64_t amounts[ZP_COUNT_OF(metrics)] = {0};
            amounts[i] = rows.amounts[row];
            zp_saving_add(&findings->costs.items[*number],
                          (zp_saving){amounts[0], amounts[1], amounts[2]});
        }
    }
}

static zp_saving *cost_of(const zp_advisor *advisor, ecoprof_id stack) {
    struct zp_findings *findings = advisor->findings;
    if (!findings->cost_numbers) sum_costs(advisor->mine, findings);
    return &findings->costs.items[findings->cost_numbers[stack]];
}

zp_saving zp_advisor_cost(const zp_advisor *advisor, ecoprof_id stack) {
    return *cost_of(advisor, stack);
}

static zp_groups group_by_users_clause(const zp_selection *mine) {
    const ecoprof *profile = mine->profile;
    ecoprof_id *clauses = zp_clauses_of_frames(mine);
    for (ecoprof_id id = 0; id < profile->frames.count; id++)
        if (!mine->is_own[profile->frames.items[id].function]) clauses[id] = 0;
    zp_groups groups = zp_group_by_frame(mine, clauses, profile->frames.count);
    free(clauses);
    return groups;
}

static double share_of(int64_t part, int64_t whole) {
    return whole > 0 ? (double)part / (double)whole : 0;
}

/* A wait counts as much as running does, so it is a share of both. */
static double share_of_time(const zp_advice *advice, const whole_run *run) {
    return share_of(advice->saves.cpu_ns, run->total.cpu_ns) +
           share_of(advice->wait_ns, run->total.cpu_ns + run->wait_ns);
}

static bool is_negligible(const zp_advice *advice, const whole_run *run) {
    return share_of_time(advice, run) < NEGLIGIBLE_SHARE &&
           share_of(advice->saves.allocs, run->total.allocs) < NEGLIGIBLE_SHARE &&
           share_of(advice->held_bytes, run->peak_bytes) < NEGLIGIBLE_SHARE;
}

/* Time matters most. Allocations are exact, so they also order what sampling cannot tell apart. */
static double worth_of(const zp_advice *advice, const whole_run *run) {
    const double weight_of_memory = 0.25;
    return share_of_time(advice, run) +
           weight_of_memory * fmax(share_of(advice->saves.allocs, run->total.allocs),
                                   share_of(advice->held_bytes, run->peak_bytes));
}

static int compare_claims(const void *left, const void *right) {
    const claim *one = left, *other = right;
    if (one->is_proven != other->is_proven) return one->is_proven ? -1 : 1;
    if (one->worth != other->worth) return one->worth > other->worth ? -1 : 1;
    return (one->advice > other->advice) - (one->advice < other->advice);
}

static void order_claims(struct zp_findings *findings, const whole_run *run) {
    zp_advice *advice = findings->advice.items;
    claim *claims = findings->claims.items;
    for (size_t i = 0; i < findings->claims.count; i++)
        zp_saving_add(&advice[claims[i].advice - 1].saves, claims[i].part);
    for (size_t i = 0; i < findings->claims.count; i++) {
        claims[i].is_proven = advice[claims[i].advice - 1].fix.kind != ZP_FIX_NONE;
        claims[i].worth = worth_of(&advice[claims[i].advice - 1], run);
    }
    if (claims) qsort(claims, findings->claims.count, sizeof *claims, compare_claims);
}

static int64_t take(int64_t *left, int64_t wanted) {
    int64_t taken = wanted < *left ? wanted : *left;
    if (taken <= 0) return 0;
    *left -= taken;
    return taken;
}

/* Serves the claims in their order, and uses the costs up. */
static void share_out(const zp_advisor *advisor) {
    struct zp_findings *findings = advisor->findings;
    for (size_t i = 0; i < findings->advice.count; i++)
        findings->advice.items[i].saves = (zp_saving){0};
    for (size_t i = 0; i < findings->claims.count; i++) {
        const claim *next = &findings->claims.items[i];
        zp_advice *advice = &findings->advice.items[next->advice - 1];
        zp_saving *left = cost_of(advisor, next->stack);
        if (!advice->place) continue;
        zp_saving_add(&advice->saves, (zp_saving){take(&left->allocs, next->part.allocs),
                                                  take(&left->bytes, next->part.bytes),
                                                  take(&left->cpu_ns, next->part.cpu_ns)});
    }
}

static int compare_advice(const void *left, const void *right, void *run) {
    const zp_advice *one = left, *other = right;
    double ones = worth_of(one, run), others = worth_of(other, run);
    if (ones != others) return ones > others ? -1 : 1;
    if (one->place != other->place) return one->place < other->place ? -1 : 1;
    return (int)one->kind - (int)other->kind;
}

static zp_advice_list rank(struct zp_findings *findings, whole_run *run, bool is_estimate) {
    zp_advice_list list = {.items = findings->advice.items, .total = run->total};
    for (size_t i = 0; i < findings->advice.count; i++) {
        zp_advice advice = findings->advice.items[i];
        advice.is_estimate |= is_estimate;
        if (advice.fix.kind != ZP_FIX_NONE) ZP_PUSH(&list.fixes, advice.fix);
        if (advice.place && advice.text && !is_negligible(&advice, run))
            list.items[list.count++] = advice;
        else
            free(advice.text);
    }
    if (list.count) qsort_r(list.items, list.count, sizeof *list.items, compare_advice, run);
    return list;
}

zp_advice_list zp_advise(const zp_selection *mine) {
    /* zprof's own time is no saving, since the program spends it only when it is profiled. */
    zp_selection own = *mine;
    own.dropped |= ZP_STACK_OVERHEAD;
    whole_run run = {{zp_total(&own, ZP_METRIC_ALLOCS), zp_total(&own, ZP_METRIC_ALLOC_BYTES),
                      zp_total(&own, ZP_METRIC_CPU)},
                     zp_peak_bytes(mine),
                     zp_total(mine, ZP_METRIC_WAIT)};
    struct zp_findings findings = {0};
    zp_advisor advisor = {&own, mine->profile, group_by_users_clause(mine), run.total, &findings};
    for (size_t i = 0; i < ZP_COUNT_OF(finders); i++) finders[i](&advisor);
    order_claims(&findings, &run);
    share_out(&advisor);
    free(findings.claims.items);
    free(advisor.clauses.of_stack);
    free(findings.cost_numbers);
    free(findings.costs.items);
    return rank(&findings, &run, zp_estimates_of(mine->profile).of_metric[ZP_METRIC_ALLOCS]);
}

void zp_advice_list_cut(zp_advice_list *list, size_t count) {
    while (count && list->count > count) free(list->items[--list->count].text);
}

void zp_advice_list_free(zp_advice_list *list) {
    free(list->fixes.items);
    for (size_t i = 0; i < list->count; i++) free(list->items[i].text);
    free(list->items);
}

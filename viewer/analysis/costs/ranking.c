/* Picks the best few of millions of rows. Candidates gather in a buffer of twice the limit. When it
 * is full it is sorted and cut to the limit, and the lowest score left then rejects most later rows
 * with one comparison. */
#include "analysis/costs/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "containers/array.h"

#define SHARE_SCALE 1e15
#define LESSER_WEIGHT 0.1

static int by_score(const void *left, const void *right, void *context) {
    const int64_t *scores = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (scores[a] != scores[b]) return scores[a] > scores[b] ? -1 : 1;
    return a < b ? -1 : 1;
}

static int by_two_scores(const void *left, const void *right, void *context) {
    int64_t **scores = context;
    bool is_tie = scores[0][*(const uint32_t *)left] == scores[0][*(const uint32_t *)right];
    return by_score(left, right, scores[is_tie]);
}

static void keep_best(zp_ranking *ranking, const int64_t *scores, size_t limit) {
    qsort_r(ranking->ids, ranking->count, sizeof *ranking->ids, by_score, (void *)scores);
    if (ranking->count > limit) ranking->count = limit;
}

zp_ranking zp_rank(const int64_t *scores, size_t count, size_t limit) {
    if (limit > count) limit = count;
    zp_ranking ranking = {zp_allocate(2 * limit, sizeof(uint32_t)), 0};
    int64_t bar = 0;
    for (size_t id = 0; scores && limit > 0 && id < count; id++) {
        if (scores[id] <= bar) continue;
        ranking.ids[ranking.count++] = id;
        if (ranking.count < 2 * limit) continue;
        keep_best(&ranking, scores, limit);
        bar = scores[ranking.ids[limit - 1]];
    }
    keep_best(&ranking, scores, limit);
    return ranking;
}

const int64_t *zp_costs_of(zp_costs *costs, zp_metric metric) {
    if (!costs->sums[metric])
        costs->sums[metric] = zp_sum_by(costs->selection, metric, costs->groups);
    return costs->sums[metric];
}

void zp_costs_free(zp_costs *costs) {
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++) free(costs->sums[metric]);
}

zp_ranking zp_rank_by_shares(zp_costs *costs, const zp_metric *metrics, size_t limit) {
    size_t count = costs->groups->count;
    int64_t *scores = zp_allocate(count, sizeof *scores);
    for (const zp_metric *metric = metrics; *metric != ZP_METRIC_COUNT; metric++) {
        const int64_t *sums = zp_costs_of(costs, *metric);
        double total = 0, weight = SHARE_SCALE * (metric == metrics ? 1 : LESSER_WEIGHT);
        for (size_t id = 0; sums && id < count; id++) total += sums[id] > 0 ? sums[id] : 0;
        for (size_t id = 0; sums && id < count; id++)
            if (sums[id] > 0) scores[id] += (int64_t)ceil(weight * sums[id] / total);
    }
    zp_ranking ranking = zp_rank(scores, count, limit);
    const int64_t *orders[] = {zp_costs_of(costs, metrics[0]), scores};
    if (orders[0]) qsort_r(ranking.ids, ranking.count, sizeof *ranking.ids, by_two_scores, orders);
    free(scores);
    return ranking;
}

/* Parses a limit on a metric. Amounts are spelled as the reports print them, and only integer
 * arithmetic is used. */
#include "analysis/checks/budget.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "containers/array.h"

#define MILLION 1000000
#define MOST_DIGITS 18

static const struct {
    zp_unit unit;
    const char *suffix;
    int64_t factor;
} suffixes[] = {
    {ZP_UNIT_COUNT, "", 1},
    {ZP_UNIT_COUNT, "k", 1000},
    {ZP_UNIT_COUNT, "M", MILLION},
    {ZP_UNIT_BYTES, "", 1},
    {ZP_UNIT_BYTES, "B", 1},
    {ZP_UNIT_BYTES, "kB", 1000},
    {ZP_UNIT_BYTES, "MB", MILLION},
    {ZP_UNIT_BYTES, "GB", 1000000000},
    {ZP_UNIT_BYTES, "KiB", 1 << 10},
    {ZP_UNIT_BYTES, "MiB", 1 << 20},
    {ZP_UNIT_BYTES, "GiB", 1 << 30},
    {ZP_UNIT_NANOSECONDS, "", 1000}, /* as in folded stacks and JSON */
    {ZP_UNIT_NANOSECONDS, "us", 1000},
    {ZP_UNIT_NANOSECONDS, "µs", 1000},
    {ZP_UNIT_NANOSECONDS, "ms", MILLION},
    {ZP_UNIT_NANOSECONDS, "s", 1000000000},
};

static bool is_thousands_comma(const char *at) {
    return *at == ',' && strspn(at + 1, "0123456789") == 3;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *take_number(const char *at, __int128 *millionths) {
    unsigned digits = 0;
    for (*millionths = 0; isdigit((unsigned char)*at); at += 1 + is_thousands_comma(at + 1)) {
        if (++digits > MOST_DIGITS) return NULL;
        *millionths = *millionths * 10 + (__int128)(*at - '0') * MILLION;
    }
    if (*at == '.') {
        for (int place = MILLION / 10; isdigit((unsigned char)*++at); place /= 10, digits++)
            *millionths += (__int128)(*at - '0') * place;
    }
    return digits > 0 ? at + strspn(at, " ") : NULL;
}

static bool take_amount(const char *text, zp_budget *budget) {
    budget->kind = *text == '+' ? ZP_BUDGET_GROWTH : ZP_BUDGET_TOTAL;
    const char *suffix = take_number(text + (*text == '+'), &budget->millionths);
    if (!suffix) return false;
    if (strcmp(suffix, "%") == 0) {
        budget->kind = ZP_BUDGET_PERCENT;
        return budget->millionths <= INT64_MAX;
    }
    for (size_t i = 0; i < ZP_COUNT_OF(suffixes); i++) {
        if (suffixes[i].unit != zp_metrics[budget->metric].unit ||
            strcasecmp(suffix, suffixes[i].suffix) != 0)
            continue;
        budget->millionths *= suffixes[i].factor;
        return true;
    }
    return false;
}

bool zp_budget_parse(const char *text, zp_budget *budget, ecoprof_error *error) {
    static const char *const examples[] = {
        [ZP_UNIT_COUNT] = "25000", [ZP_UNIT_BYTES] = "64MB", [ZP_UNIT_NANOSECONDS] = "250ms"};
    *budget = (zp_budget){.text = text};
    size_t length = strcspn(text, "=");
    char *name = zp_format("%.*s", (int)length, text);
    bool is_known = zp_metric_parse(name, &budget->metric, error);
    free(name);
    if (!is_known) return false;
    const zp_metric_info *metric = &zp_metrics[budget->metric];
    return (text[length] && take_amount(text + length + 1, budget)) ||
           ecoprof_fail(error, "--max '%s' is not a budget; write %s=%s, or with --base %s=5%%",
                        text, metric->name, examples[metric->unit], metric->name);
}

int64_t zp_budget_limit(const zp_budget *budget, int64_t base) {
    __int128 limit = budget->kind == ZP_BUDGET_TOTAL ? 0 : base;
    limit += budget->kind == ZP_BUDGET_PERCENT ? base * budget->millionths / 100 / MILLION
                                               : budget->millionths / MILLION;
    return limit > INT64_MAX / 2 ? INT64_MAX / 2 : limit < 0 ? 0 : (int64_t)limit;
}

/* Formats numbers. Counts are exact, and sizes and times are rounded to three digits. */
#include "output/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "containers/array.h"

/* Of an estimate, as a share of it. A smaller standard error is not shown. */
#define NOTABLE_ERROR 0.1

zp_figure zp_count(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    zp_figure figure = {{0}};
    char *end = figure.text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0) *end++ = ',';
        *end++ = digits[i];
    }
    return figure;
}

zp_figure zp_counted(int64_t count, const char *noun) {
    zp_figure figure = zp_count(count);
    size_t used = strlen(figure.text);
    snprintf(figure.text + used, sizeof figure.text - used, " %s%s", noun, count == 1 ? "" : "s");
    return figure;
}

static zp_figure scaled(int64_t amount, const char *const *units, size_t unit_count) {
    double value = (double)amount;
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && unit + 1 < unit_count; unit++) value /= 1000;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    zp_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, units[unit]);
    return figure;
}

zp_figure zp_bytes(int64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    return scaled(bytes, units, ZP_COUNT_OF(units));
}

zp_figure zp_duration(int64_t nanoseconds) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return scaled(nanoseconds, units, ZP_COUNT_OF(units));
}

zp_figure zp_percent(int64_t part, int64_t whole) {
    double percent = whole > 0 ? 100.0 * (double)part / (double)whole : 0;
    zp_figure figure = {"<0.1%"};
    if (percent <= 0 || percent >= 0.05)
        snprintf(figure.text, sizeof figure.text, "%.1f%%", percent);
    return figure;
}

zp_figure zp_amount(zp_metric metric, int64_t amount) {
    switch (zp_metrics[metric].unit) {
    case ZP_UNIT_BYTES:
        return zp_bytes(amount);
    case ZP_UNIT_NANOSECONDS:
        return zp_duration(amount);
    default:
        return zp_count(amount);
    }
}

static int64_t to_three_digits(int64_t count) {
    int64_t step = 1;
    while (llabs(count) / step >= 1000) step *= 10;
    return (count + (count < 0 ? -step : step) / 2) / step * step;
}

static zp_figure reading_of(zp_metric metric, zp_reading reading, const char *noun) {
    bool is_rounded = reading.is_estimate && zp_metrics[metric].unit == ZP_UNIT_COUNT;
    int64_t amount = is_rounded ? to_three_digits(reading.amount) : reading.amount;
    zp_figure plain = noun ? zp_counted(amount, noun) : zp_amount(metric, amount), figure;
    if (!reading.is_estimate) return plain;
    double error = amount ? sqrt(reading.variance) / fabs((double)reading.amount) : 0;
    if (error > NOTABLE_ERROR)
        snprintf(figure.text, sizeof figure.text, "~%.50s ±%.0f%%", plain.text,
                 100 * fmin(error, 1));
    else
        snprintf(figure.text, sizeof figure.text, "~%.50s", plain.text);
    return figure;
}

zp_figure zp_reading_figure(zp_metric metric, zp_reading reading) {
    return reading_of(metric, reading, NULL);
}

zp_figure zp_marked_amount(const zp_estimates *estimates, zp_metric metric, int64_t amount) {
    return reading_of(metric, zp_reading_of(estimates, metric, amount), NULL);
}

zp_figure zp_total_figure(const zp_selection *selection, zp_metric metric, const char *noun) {
    return reading_of(metric, zp_best_total(selection, metric), noun);
}

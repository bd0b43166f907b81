/* Builds the one profile that holds both runs of a diff. Each run has its own threads, so a row's
 * thread tells which run it is from. */
#include "analysis/combine/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/combine/import.h"
#include "analysis/combine/match_functions.h"
#include "analysis/combine/match_lines.h"
#include "analysis/combine/merge.h"
#include "analysis/costs/estimates.h"
#include "analysis/source/extents.h"
#include "containers/array.h"

/* A report has many rows, and at two standard errors one in twenty would be a false alarm. */
#define NOISE_STANDARD_ERRORS 3

typedef struct {
    zp_diff *diff;
    zp_import before, after;
    ecoprof_id *counterparts; /* of the earlier functions */
    uint32_t *last_lines_before, *last_lines_after;
    uint32_t **moved_lines; /* of each earlier function, once needed */
} joining;

/* Every program has a main, so that says nothing. */
static bool are_unrelated(const ecoprof *before, const ecoprof *after,
                          const ecoprof_id *counterparts) {
    const ecoprof *both[] = {before, after};
    bool has_own[] = {false, false};
    for (size_t side = 0; side < 2; side++) {
        for (size_t id = 1; id < both[side]->functions.count; id++) {
            const ecoprof_function *function = &both[side]->functions.items[id];
            if (!(function->flags & ECOPROF_FUNCTION_USER) ||
                strcmp(ecoprof_text(both[side], function->name), "main") == 0)
                continue;
            if (side == 0 && counterparts[id]) return false;
            has_own[side] = true;
        }
    }
    return has_own[0] && has_own[1];
}

static const uint32_t *moved_lines_of(joining *join, ecoprof_id id) {
    if (join->moved_lines[id]) return join->moved_lines[id];
    const ecoprof *before = join->diff->before, *after = join->diff->after;
    ecoprof_id other = join->counterparts[id];
    const ecoprof_function *was = &before->functions.items[id],
                           *is = &after->functions.items[other];
    return join->moved_lines[id] = zp_line_counterparts(
               (zp_line_range){before, was->file, was->line, join->last_lines_before[id]},
               (zp_line_range){after, is->file, is->line, join->last_lines_after[other]});
}

/* Puts the frame where its line is in the later source. Fails if it is nowhere. */
static bool follow_line(joining *join, ecoprof_frame *frame) {
    const ecoprof_function *was = &join->diff->before->functions.items[frame->function];
    const ecoprof_function *is =
        &join->diff->after->functions.items[join->counterparts[frame->function]];
    if (!is->file || frame->file != was->file) return false;
    if (frame->line) {
        if (frame->line < was->line || frame->line > join->last_lines_before[frame->function])
            return false;
        uint32_t line = moved_lines_of(join, frame->function)[frame->line - was->line];
        if (!line) return false;
        frame->line = line;
    }
    frame->file = zp_import_string(&join->after, is->file);
    return true;
}

static void keep_old_line(joining *join, ecoprof_frame *frame) {
    zp_diff *diff = join->diff;
    const char *text = ecoprof_find_source(diff->before, frame->file, frame->line);
    ecoprof_string file = frame->file = zp_import_string(&join->before, frame->file);
    const char *text_now = ecoprof_find_source(diff->joint, file, frame->line);
    if (!text || (text_now && strcmp(text, text_now) == 0)) return;
    if (text_now || join->counterparts[frame->function]) {
        char *name = zp_format("%s (before)", ecoprof_text(diff->joint, file));
        frame->file = ecoprof_add_string(diff->joint, name);
        *zp_map_at(&diff->removed_files, frame->file) = file;
        free(name);
    }
    ecoprof_string kept = ecoprof_add_string(diff->joint, text);
    ecoprof_add_source_line(diff->joint, (ecoprof_source_line){frame->file, frame->line, kept});
}

static void join_frames(joining *join) {
    const ecoprof *before = join->diff->before;
    join->last_lines_before = zp_function_last_lines(before);
    join->last_lines_after = zp_function_last_lines(join->diff->after);
    join->moved_lines = zp_allocate(before->functions.count, sizeof *join->moved_lines);
    for (size_t id = 1; id < before->functions.count; id++)
        join->before.ids[ECOPROF_FUNCTION][id] =
            zp_import_function(&join->after, join->counterparts[id]);
    for (size_t id = 1; id < before->frames.count; id++) {
        ecoprof_frame frame = before->frames.items[id];
        if (!follow_line(join, &frame)) keep_old_line(join, &frame);
        frame.function = zp_import_function(&join->before, frame.function);
        ecoprof_id joint = ecoprof_add_frame(join->diff->joint, frame);
        join->before.ids[ECOPROF_FRAME][id] = joint;
        *zp_map_at(&join->diff->earlier_frames, joint) = id;
        *zp_map_at(&join->diff->earlier_functions, frame.function) =
            before->frames.items[id].function;
    }
    for (size_t id = 0; id < before->functions.count; id++) free(join->moved_lines[id]);
    free(join->moved_lines);
    free(join->last_lines_after);
    free(join->last_lines_before);
}

/* Thread 0 gets an entry too, so that even a row without a thread has a side. */
static void join_threads(zp_import *import) {
    for (size_t id = 0; id < import->source->threads.count; id++) {
        ecoprof_thread thread = import->source->threads.items[id];
        thread.name = zp_import_string(import, thread.name);
        import->ids[ECOPROF_THREAD][id] = ecoprof_add_thread(import->target, thread);
    }
}

static void join_rows(zp_import *import, ecoprof_table *table) {
    const ecoprof_table *source = ecoprof_find_table(import->source, table->name);
    const int64_t *columns[ECOPROF_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < table->column_count; i++)
        columns[i] = ecoprof_find_column(source, table->columns[i].name, table->columns[i].kind);
    for (size_t row = 0; source && row < source->row_count; row++) {
        int64_t values[ECOPROF_MAX_COLUMNS];
        for (size_t i = 0; i < table->column_count; i++)
            values[i] =
                zp_import_value(import, table->columns[i].kind, columns[i] ? columns[i][row] : 0);
        ecoprof_add_row(table, values);
    }
}

static bool has_column(const ecoprof *profile, const zp_metric_info *metric) {
    const ecoprof_table *table = ecoprof_find_table(profile, metric->table);
    return ecoprof_find_column(table, metric->column, ECOPROF_AMOUNT) &&
           ecoprof_find_column(table, "stack", ECOPROF_STACK);
}

static bool is_comparable(const ecoprof *before, const ecoprof *after, zp_metric metric) {
    int sides = has_column(before, &zp_metrics[metric]) + has_column(after, &zp_metrics[metric]);
    return sides == 2 || (sides == 1 && zp_metric_is_zero_if_absent(metric));
}

static bool is_sampled(const ecoprof *profile, const char *table) {
    return ecoprof_find_column(ecoprof_find_table(profile, table), ZP_SAMPLE_BYTES_COLUMN,
                               ECOPROF_NUMBER);
}

static void join_heap_totals(joining *join) {
    const ecoprof_table *shape = ecoprof_find_table(join->diff->after, ZP_HEAP_TOTALS_TABLE);
    if (!shape) shape = ecoprof_find_table(join->diff->before, ZP_HEAP_TOTALS_TABLE);
    if (!shape) return;
    ecoprof_table *table =
        ecoprof_add_table(join->diff->joint, shape->name, shape->columns, shape->column_count);
    join_rows(&join->after, table);
    join_rows(&join->before, table);
}

static void join_table(joining *join, const char *name) {
    const zp_diff *diff = join->diff;
    ecoprof_column columns[ECOPROF_MAX_COLUMNS] = {{"stack", ECOPROF_STACK, NULL},
                                                   {"thread", ECOPROF_THREAD, NULL},
                                                   {"route", ECOPROF_STRING, NULL}};
    size_t key_count = 3;
    if (is_sampled(diff->before, name) || is_sampled(diff->after, name))
        columns[key_count++] = (ecoprof_column){ZP_SAMPLE_BYTES_COLUMN, ECOPROF_NUMBER, NULL};
    size_t count = key_count;
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
        if (strcmp(zp_metrics[metric].table, name) == 0 && metric != ZP_METRIC_SELF &&
            is_comparable(diff->before, diff->after, metric))
            columns[count++] = (ecoprof_column){zp_metrics[metric].column, ECOPROF_AMOUNT, NULL};
    if (count == key_count) return;
    ecoprof_table *table = ecoprof_add_table(diff->joint, name, columns, count);
    join_rows(&join->after, table);
    join_rows(&join->before, table);
}

static void join_profiles(joining *join) {
    zp_diff *diff = join->diff;
    zp_import_source_lines(&join->after);
    zp_import_stacks(&join->after);
    join_frames(join);
    zp_import_stacks(&join->before);
    join_threads(&join->after);
    diff->first_thread_before = diff->joint->threads.count;
    join_threads(&join->before);
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
        if (!ecoprof_find_table(diff->joint, zp_metrics[metric].table))
            join_table(join, zp_metrics[metric].table);
    join_heap_totals(join);
    diff->joint->run = diff->after->run;
    diff->joint->run.program = zp_import_string(&join->after, diff->after->run.program);
}

static bool has_warning_like(const ecoprof *profile, const char *text) {
    for (size_t id = 1; id < profile->warnings.count; id++)
        if (zp_warnings_are_alike(ecoprof_text(profile, profile->warnings.items[id].text), text))
            return true;
    return false;
}

static void warn_of_one_side(zp_diff *diff, const ecoprof *side, const ecoprof *other,
                             const char *name) {
    if (!side->run.complete)
        ecoprof_add_warning(diff->joint, "the %s run did not finish, so it may have done less work",
                            name);
    if (zp_time_is_elapsed(side) && !zp_time_is_elapsed(other))
        ecoprof_add_warning(diff->joint,
                            "only the %s run timed its calls, which slows a program; time here is "
                            "sampled CPU in both",
                            name);
    const char *last_table = "";
    for (zp_metric metric = ZP_METRIC_CPU; metric < ZP_METRIC_COUNT; metric++) {
        if (!zp_metric_is_recorded(side, metric) || zp_metric_is_recorded(diff->joint, metric) ||
            strcmp(zp_metrics[metric].table, last_table) == 0)
            continue;
        last_table = zp_metrics[metric].table;
        ecoprof_add_warning(diff->joint, "only the %s run recorded %s, so that is not compared",
                            name, zp_metrics[metric].name);
    }
    for (size_t id = 1; id < side->warnings.count; id++) {
        const char *text = ecoprof_text(side, side->warnings.items[id].text);
        if (side == diff->after || !has_warning_like(diff->after, text))
            ecoprof_add_warning(diff->joint, "%s", text);
    }
}

static bool shares_a_metric(const ecoprof *before, const ecoprof *after) {
    for (zp_metric metric = 0; metric < ZP_METRIC_COUNT; metric++)
        if (is_comparable(before, after, metric)) return true;
    return false;
}

static bool check_comparable(const ecoprof *before, const ecoprof *after, bool is_unrelated,
                             ecoprof_error *error) {
    const char *first = ecoprof_text(before, before->run.program);
    const char *second = ecoprof_text(after, after->run.program);
    if (!shares_a_metric(before, after))
        return ecoprof_fail(error, "the profiles cannot be compared, as no metric was recorded in "
                                   "both; build and run the two with the same options");
    if (is_unrelated && strcmp(first, second) != 0)
        return ecoprof_fail(error,
                            "the profiles cannot be compared, as they are of different programs: "
                            "'%s' and '%s' share none of their own functions; name two runs of one",
                            first, second);
    return true;
}

zp_diff *zp_diff_create(const ecoprof *before, const ecoprof *after, ecoprof_error *error) {
    ecoprof_id *counterparts = zp_function_counterparts(before, after);
    bool is_unrelated = are_unrelated(before, after, counterparts);
    if (!check_comparable(before, after, is_unrelated, error)) {
        free(counterparts);
        return NULL;
    }
    zp_diff *diff = zp_allocate(1, sizeof *diff);
    *diff = (zp_diff){.before = before, .after = after, .joint = ecoprof_create()};
    joining join = {diff, zp_import_start(diff->joint, before), zp_import_start(diff->joint, after),
                    .counterparts = counterparts};
    join_profiles(&join);
    if (is_unrelated)
        ecoprof_add_warning(diff->joint, "the runs share none of their own functions but main");
    warn_of_one_side(diff, before, after, "earlier");
    warn_of_one_side(diff, after, before, "later");
    zp_import_end(&join.before);
    zp_import_end(&join.after);
    free(counterparts);
    return diff;
}

void zp_diff_free(zp_diff *diff) {
    if (!diff) return;
    ecoprof_free(diff->joint);
    zp_map_free(&diff->removed_files);
    zp_map_free(&diff->earlier_frames);
    zp_map_free(&diff->earlier_functions);
    free(diff);
}

bool zp_diff_require(const zp_diff *diff, zp_metric metric, ecoprof_error *error) {
    if (zp_metric_is_recorded(diff->joint, metric)) return true;
    bool in_before = zp_metric_is_recorded(diff->before, metric);
    bool in_after = zp_metric_is_recorded(diff->after, metric);
    const char *runs = in_before == in_after ? "both runs"
                       : in_before           ? "the later run"
                                             : "the earlier run";
    return ecoprof_fail(error, "the metric '%s' was not recorded in %s; %s",
                        zp_metrics[metric].name, runs,
                        zp_metric_remedy(in_after ? diff->before : diff->after, metric));
}

ecoprof_string zp_diff_removed_from(const zp_diff *diff, ecoprof_string file) {
    return zp_map_get(&diff->removed_files, file);
}

/* Measured where it can be, since a timer does not reach every rate that is asked for. */
static double mean_period_ns(const ecoprof *run) {
    zp_metric_rows times = zp_metric_rows_in(run, ZP_METRIC_CPU);
    zp_metric_rows counts = zp_metric_rows_in(run, ZP_METRIC_SAMPLES);
    double time_ns = 0, count = 0;
    for (size_t row = 0; times.amounts && counts.amounts && row < times.row_count; row++) {
        time_ns += (double)times.amounts[row];
        count += (double)counts.amounts[row];
    }
    return count > 0 ? time_ns / count : (double)run->run.period_ns;
}

zp_diff_sides zp_diff_select(const zp_diff *diff, zp_filters filters) {
    size_t count = diff->joint->threads.count;
    zp_diff_sides sides = {.after = zp_select(diff->joint, filters)};
    double before_ns = mean_period_ns(diff->before), after_ns = mean_period_ns(diff->after);
    sides.period_ratio = before_ns > 0 && after_ns > 0 ? after_ns / before_ns : 1;
    bool *matches = sides.after.threads;
    sides.before = sides.after;
    sides.before.threads = zp_allocate(count, sizeof(bool));
    sides.after.threads = zp_allocate(count, sizeof(bool));
    for (size_t id = 1; id < count; id++) {
        zp_selection *side = id < diff->first_thread_before ? &sides.after : &sides.before;
        side->threads[id] = !matches || matches[id];
    }
    free(matches);
    return sides;
}

void zp_diff_sides_free(zp_diff_sides *sides) {
    free(sides->before.threads);
    zp_selection_free(&sides->after);
}

static double per_sample(zp_sampled of) {
    return (double)of.amount / (double)(of.samples > 0 ? of.samples : 1);
}

/* A count of samples varies by its square root. */
static double variance(zp_sampled of) {
    return (double)of.amount * per_sample(of);
}

int64_t zp_noise_of_sampled(zp_sampled of) {
    return zp_noise_of_variance(variance(of));
}

/* If the work is the same, the samples of both sides estimate it, and the change has the variance
 * `pooled`. At equal rates that is the sum of the sides' own variances, even if one has no samples:
 * ten against none happens by chance once in 512 times. At unequal rates the sum is too small where
 * the slower side has few samples, and `pooled` where the faster has, so the larger is taken. */
int64_t zp_sampling_noise(zp_sampled before, zp_sampled after, double period_ratio) {
    double earlier = before.amount ? per_sample(before) : per_sample(after) / period_ratio;
    double later = after.amount ? per_sample(after) : earlier * period_ratio;
    double pooled = ((double)before.samples + (double)after.samples) * earlier * later;
    return zp_noise_of_variance(fmax(variance(before) + variance(after), pooled));
}

int64_t zp_noise_of_variance(double sum) {
    double noise = NOISE_STANDARD_ERRORS * sqrt(sum);
    return noise < (double)(INT64_MAX / 2) ? (int64_t)noise : INT64_MAX / 2;
}

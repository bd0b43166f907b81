#include "live/top/frame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/costs/selection.h"
#include "live/clock.h"
#include "output/figures.h"
#include "output/page.h"
#include "terminal/text.h"

#define ROOMY_WIDTH 130
#define WIDTH_BESIDE_NAME 64

const char *const zp_top_tab_names[ZP_TOP_TAB_COUNT] = {"Functions", "Paths", "Types", "Threads"};

static int64_t per_second(const zp_board *board, int64_t amount) {
    uint64_t wall_ns = board->window->run.wall_ns;
    return wall_ns ? llround((double)amount * 1e9 / (double)wall_ns) : 0;
}

/* As a rate, CPU time is a share of one core. */
static zp_figure figure_of(const zp_board *board, zp_top_amount amount, zp_reading value) {
    if (!zp_board_shows_rates(board) || amount == ZP_TOP_LIVE)
        return zp_reading_figure(zp_top_metrics[amount], value);
    if (amount <= ZP_TOP_TOTAL)
        return zp_percent(value.amount, (int64_t)board->window->run.wall_ns);
    int64_t rate = per_second(board, value.amount);
    double scale = value.amount ? (double)rate / (double)value.amount : 0;
    return zp_reading_figure(zp_top_metrics[amount],
                             (zp_reading){rate, value.is_estimate, value.variance * scale * scale});
}

static void print_totals(const zp_board *board, FILE *out) {
    const ecoprof *profile = zp_board_profile(board);
    bool has_rates = zp_board_shows_rates(board);
    zp_selection all = zp_select(profile, board->filters);
    zp_figure totals[ZP_TOP_AMOUNT_COUNT];
    for (zp_top_amount i = 0; i < ZP_TOP_AMOUNT_COUNT; i++)
        totals[i] = figure_of(board, i, zp_best_total(&all, zp_top_metrics[i]));
    zp_selection_free(&all);

    if (has_rates)
        fprintf(out, "last %s:", zp_duration((int64_t)profile->run.wall_ns).text);
    else
        fputs("whole run:", out);
    bool has_time = zp_metric_is_recorded(profile, ZP_METRIC_CPU);
    fprintf(out, " %s cpu", has_time ? totals[ZP_TOP_CPU].text : "unsampled");
    if (!zp_metric_is_recorded(profile, ZP_METRIC_ALLOCS)) return;
    const char *unit = has_rates ? "/s" : "";
    fprintf(out, ", %s allocs%s, %s%s; %s live", totals[ZP_TOP_ALLOCS].text, unit,
            totals[ZP_TOP_BYTES].text, unit, totals[ZP_TOP_LIVE].text);
    if (has_rates && board->growth_bytes && !zp_filters_narrow(&board->filters))
        fprintf(out, " (%s%s%s/s)", zp_profile_is_light(profile) ? "~" : "",
                board->growth_bytes > 0 ? "+" : "",
                zp_bytes(per_second(board, board->growth_bytes)).text);
}

void zp_frame_print_header(const zp_board *board, FILE *out) {
    char *label = zp_text_printable(board->live->label);
    fprintf(out, "%s: %s%s, up %s\n", label, zp_live_describe(board->state),
            zp_live_describe_mode(&board->live->process),
            zp_uptime((int64_t)board->whole->run.wall_ns).text);
    free(label);
    print_totals(board, out);
    fputc('\n', out);
}

char *zp_frame_caption(const zp_board *board) {
    static const char *const captions[ZP_TOP_KIND_COUNT] = {
        [ZP_TOP_FUNCTIONS] = "what each does itself; total is cpu with callees",
        [ZP_TOP_PATHS] = "where your code allocates",
        [ZP_TOP_TYPES] = "what is allocated",
        [ZP_TOP_THREADS] = "all that have run",
        [ZP_TOP_FUNCTION] = "lines, callers and callees of ",
        [ZP_TOP_PATH] = "frames, with all allocated through them, of ",
        [ZP_TOP_TYPE] = "paths that allocate ",
        [ZP_TOP_THREAD] = "functions of the thread ",
    };
    const zp_board_step *step = &board->steps[board->depth];
    char *raw = zp_format("%s%s", captions[step->place.kind], step->title ? step->title : "");
    char *caption = zp_text_printable(raw);
    free(raw);
    return caption;
}

/* In a list of functions, long names matter more than where they are defined. */
static bool has_room_for_places(const zp_board *board, const zp_style *style) {
    if (!style->cuts_text || style->width >= ROOMY_WIDTH ||
        !zp_top_has_amount(board->steps[board->depth].place.kind, ZP_TOP_TOTAL))
        return true;
    for (size_t i = 0; i < board->rows.count; i++)
        if (strlen(board->rows.items[i].name) + WIDTH_BESIDE_NAME > style->width) return false;
    return true;
}

static void add_cells(const zp_board *board, const zp_top_row *row, bool has_places,
                      zp_grid *grid) {
    zp_top_kind kind = board->steps[board->depth].place.kind;
    for (zp_top_amount i = 0; i < ZP_TOP_AMOUNT_COUNT; i++) {
        bool is_shown =
            zp_top_has_amount(kind, i) && zp_metric_is_recorded(board->whole, zp_top_metrics[i]);
        zp_reading value = zp_reading_of(&grid->estimates, zp_top_metrics[i], row->amounts[i]);
        zp_figure figure = value.amount ? figure_of(board, i, value) : (zp_figure){"-"};
        zp_grid_text(grid, is_shown ? figure.text : NULL);
    }
    zp_grid_text(grid, row->role);
    zp_grid_text(grid, row->name);
    zp_grid_text(grid, has_places ? row->where : NULL);
}

static const char *explain_no_rows(const zp_board *board) {
    if (board->state == ZP_TARGET_IS_PAUSED) return "nothing is counted while recording is paused";
    return zp_board_shows_rates(board) ? "nothing in this interval" : "nothing so far";
}

void zp_frame_print_rows(const zp_board *board, const zp_style *style, FILE *out) {
    static const zp_column names[ZP_TOP_KIND_COUNT] = {
        [ZP_TOP_FUNCTIONS] = {"function", ZP_COLUMN_NAME},
        [ZP_TOP_PATHS] = {"path", ZP_COLUMN_NAME},
        [ZP_TOP_TYPES] = {"type", ZP_COLUMN_TEXT},
        [ZP_TOP_THREADS] = {"thread", ZP_COLUMN_TEXT},
        [ZP_TOP_FUNCTION] = {"code", ZP_COLUMN_TEXT},
        [ZP_TOP_PATH] = {"frame", ZP_COLUMN_TEXT},
        [ZP_TOP_TYPE] = {"path", ZP_COLUMN_NAME},
        [ZP_TOP_THREAD] = {"function", ZP_COLUMN_NAME},
    };
    /* Wide enough for most figures, so that the columns stay put from one frame to the next. */
    static const int widths[ZP_TOP_AMOUNT_COUNT] = {6, 6, 10, 8, 7};
    const zp_board_step *step = &board->steps[board->depth];
    char padded[ZP_TOP_AMOUNT_COUNT][32];
    zp_grid grid = {.estimates = zp_estimates_of(zp_board_profile(board))};
    for (zp_top_amount i = 0; i < ZP_TOP_AMOUNT_COUNT; i++) {
        bool is_rate = zp_board_shows_rates(board) && (i == ZP_TOP_ALLOCS || i == ZP_TOP_BYTES);
        int room = widths[i] - (int)strlen(zp_top_amount_names[i]) - 2 * is_rate - 1;
        snprintf(padded[i], sizeof padded[i], "%*s%s%s%s", room, "", i == step->order ? "▼" : " ",
                 zp_top_amount_names[i], is_rate ? "/s" : "");
        grid.columns[grid.column_count++] = (zp_column){padded[i], ZP_COLUMN_FIGURE};
    }
    grid.columns[grid.column_count++] = (zp_column){"", ZP_COLUMN_TEXT};
    grid.columns[grid.column_count++] = names[step->place.kind];
    grid.columns[grid.column_count++] = (zp_column){"where", ZP_COLUMN_PLACE};
    bool has_places = has_room_for_places(board, style);
    for (size_t i = 0; i < board->rows.count; i++)
        add_cells(board, &board->rows.items[i], has_places, &grid);
    zp_grid_print(&grid, style, out);
    zp_grid_free(&grid);
    if (!board->rows.count) fprintf(out, " %s\n", explain_no_rows(board));
}

void zp_frame_print_whole(zp_board *board, zp_top_amount order, FILE *out) {
    zp_page notes = {.style = zp_style_of(out)};
    notes.style.cuts_text = !board->filters.full_names;
    zp_frame_print_header(board, out);
    for (zp_top_kind tab = 0; tab < ZP_TOP_TAB_COUNT; tab++) {
        zp_board_show_tab(board, tab, order);
        char *caption = zp_frame_caption(board);
        fputc('\n', out);
        zp_style_write(&notes.style, ZP_INK_HEADING, zp_top_tab_names[tab], out);
        fprintf(out, ": %s\n", caption);
        free(caption);
        zp_frame_print_rows(board, &notes.style, out);
    }
    const ecoprof *profile = board->whole;
    if (profile->warnings.count > 1) fputc('\n', out);
    for (size_t id = 1; id < profile->warnings.count; id++)
        zp_page_paragraph(&notes, ZP_INK_WARNING, "warning:", " %s",
                          ecoprof_text(profile, profile->warnings.items[id].text));
    zp_page_print(&notes, out);
    zp_page_free(&notes);
}

#include "live/top/board.h"

#include <stdlib.h>

#include "analysis/combine/import.h"
#include "analysis/combine/window.h"

static int64_t live_bytes(const ecoprof *profile) {
    zp_metric_rows rows = zp_metric_rows_in(profile, ZP_METRIC_LIVE_BYTES);
    int64_t total = 0;
    for (size_t row = 0; row < rows.row_count; row++) total += rows.amounts[row];
    return total;
}

static void copy_table(zp_import *import, const char *name) {
    const ecoprof_table *table = ecoprof_find_table(import->source, name);
    if (!table) return;
    const ecoprof_column *columns = table->columns;
    ecoprof_table *copy = ecoprof_add_table(import->target, name, columns, table->column_count);
    for (size_t row = 0; row < table->row_count; row++) {
        int64_t values[ECOPROF_MAX_COLUMNS];
        for (size_t i = 0; i < table->column_count; i++)
            values[i] = zp_import_value(import, columns[i].kind, columns[i].values[row]);
        ecoprof_add_row(copy, values);
    }
}

/* All that the lists need of a profile. */
static ecoprof *copy_of(const ecoprof *profile) {
    ecoprof *copy = ecoprof_create();
    zp_import import = zp_import_start(copy, profile);
    copy->run = profile->run;
    copy->run.program = zp_import_string(&import, profile->run.program);
    for (size_t id = 1; id < profile->threads.count; id++) {
        ecoprof_thread thread = profile->threads.items[id];
        thread.name = zp_import_string(&import, thread.name);
        import.ids[ECOPROF_THREAD][id] = ecoprof_add_thread(copy, thread);
    }
    zp_import_stacks(&import);
    zp_import_source_lines(&import);
    copy_table(&import, zp_metrics[ZP_METRIC_CPU].table);
    copy_table(&import, zp_metrics[ZP_METRIC_ALLOCS].table);
    zp_import_end(&import);
    return copy;
}

bool zp_board_read(zp_board *board, ecoprof_error *error) {
    ecoprof *now = zp_live_read(board->live, ZP_NO_SNAPSHOTS, error);
    if (!now) return false;
    board->state = zp_target_state_of(&board->live->process);
    if (board->whole) {
        ecoprof *window = copy_of(now);
        ecoprof_free(board->window);
        board->growth_bytes = live_bytes(now) - live_bytes(board->whole);
        board->window = window;
        zp_window_narrow(window, board->whole);
        ecoprof_free(board->whole);
    }
    board->whole = now;
    return true;
}

void zp_board_list(zp_board *board) {
    zp_board_step *step = &board->steps[board->depth];
    while (!zp_top_has_amount(step->place.kind, step->order))
        step->order = (step->order + 1) % ZP_TOP_AMOUNT_COUNT;
    zp_top_rows_free(&board->rows);
    zp_top_query query = {step->place, step->order, board->filters, board->row_limit};
    board->rows = zp_top_rows_find(zp_board_profile(board), &query);
    for (size_t i = 0; step->follows_row && i < board->rows.count; i++)
        if (board->rows.items[i].key == step->cursor_key) step->cursor = i;
    if (step->cursor >= board->rows.count) step->cursor = board->rows.count - !!board->rows.count;
}

static void leave_steps(zp_board *board, size_t depth) {
    while (board->depth > depth) free(board->steps[board->depth--].title);
}

void zp_board_show_tab(zp_board *board, zp_top_kind tab, zp_top_amount order) {
    leave_steps(board, 0);
    board->steps[0] = (zp_board_step){.place.kind = tab, .order = order};
    zp_board_list(board);
}

void zp_board_sort_by_next(zp_board *board) {
    zp_board_step *step = &board->steps[board->depth];
    step->order = (step->order + 1) % ZP_TOP_AMOUNT_COUNT;
    step->cursor = step->follows_row = 0;
    zp_board_list(board);
}

void zp_board_move_cursor(zp_board *board, long row_count) {
    if (!board->rows.count) return;
    zp_board_step *step = &board->steps[board->depth];
    long row = (long)step->cursor + row_count, last = (long)board->rows.count - 1;
    step->cursor = row < 0 ? 0 : row > last ? last : row;
    step->cursor_key = board->rows.items[step->cursor].key;
    step->follows_row = true;
}

void zp_board_open_row(zp_board *board) {
    if (!board->rows.count || board->depth + 1 == ZP_BOARD_DEPTH) return;
    const zp_board_step *step = &board->steps[board->depth];
    const zp_top_row *row = &board->rows.items[step->cursor];
    if (row->opens.kind == step->place.kind && row->opens.key == step->place.key) return;
    zp_board_move_cursor(board, 0);
    board->steps[++board->depth] = (zp_board_step){
        .place = row->opens,
        .order = step->order == ZP_TOP_TOTAL && row->opens.kind == ZP_TOP_FUNCTION ? ZP_TOP_CPU
                                                                                   : step->order,
        .title = zp_format("%s", row->subject ? row->subject : row->name)};
    zp_board_list(board);
}

void zp_board_go_back(zp_board *board) {
    if (!board->depth) return;
    leave_steps(board, board->depth - 1);
    zp_board_list(board);
}

void zp_board_free(zp_board *board) {
    leave_steps(board, 0);
    zp_top_rows_free(&board->rows);
    ecoprof_free(board->whole);
    ecoprof_free(board->window);
}

/* zprof top: what a running program is doing now, or which programs there are to watch. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "actions/live_arguments.h"
#include "actions/report_arguments.h"
#include "cli/messages.h"
#include "live/clock.h"
#include "live/top/frame.h"
#include "live/top/watch.h"
#include "output/figures.h"
#include "output/grid.h"

#define ROWS_ONCE 10
#define ROWS_ON_SCREEN 300

static void add_process(zp_grid *grid, const zp_recording_info *recording) {
    zp_target_state state = zp_target_state_of(&(zp_target){recording->pid, *recording});
    if (state == ZP_TARGET_HAS_ENDED) return;
    int64_t now_ns = zp_time_ns(CLOCK_REALTIME);
    zp_grid_take(grid, zp_format("%d", recording->pid));
    zp_grid_text(grid, zp_uptime(now_ns - (int64_t)recording->start_unix_ns).text);
    zp_grid_text(grid, zp_live_describe(state));
    zp_grid_text(grid, recording->program);
    zp_grid_text(grid, recording->output);
}

static int list_processes(void) {
    zp_grid grid = {{{"pid", ZP_COLUMN_FIGURE},
                     {"up", ZP_COLUMN_FIGURE},
                     {"state", ZP_COLUMN_TEXT},
                     {"program", ZP_COLUMN_TEXT},
                     {"profile", ZP_COLUMN_PLACE}},
                    .column_count = 5};
    zp_recording_list all = zp_recordings_find(NULL, 0);
    for (size_t i = 0; i < all.count; i++) add_process(&grid, &all.items[i]);
    free(all.items);
    zp_style style = zp_style_of(stdout);
    style.cuts_text = style.is_terminal;
    zp_grid_print(&grid, &style, stdout);
    fflush(stdout);
    if (!grid.cells.count)
        zp_say("none of your processes is being profiled; start one with `zprof run`");
    else if (style.is_terminal)
        zp_say("watch one with `zprof top PID`");
    zp_grid_free(&grid);
    return ZP_EXIT_DONE;
}

static zp_top_amount order_from(const zp_arguments *arguments) {
    const char *word = zp_arguments_text(arguments, ZP_OPTION_SORT);
    return zp_top_amount_named(word ? word : "cpu");
}

static bool show(zp_board *board, const zp_arguments *arguments, int64_t interval_ns,
                 ecoprof_error *error) {
    bool is_once = zp_arguments_has(arguments, ZP_OPTION_ONCE) || !isatty(STDOUT_FILENO) ||
                   !isatty(STDIN_FILENO);
    if (!board->row_limit) board->row_limit = is_once ? ROWS_ONCE : ROWS_ON_SCREEN;
    if (!zp_board_read(board, error)) return false;
    if (!is_once) {
#ifdef ZPROF_SCREEN
        zp_board_show_tab(board, ZP_TOP_FUNCTIONS, order_from(arguments));
        return zp_top_watch(board, interval_ns, error);
#else
        return ecoprof_fail(error, "this zprof was built without ncurses; install it (Debian: "
                                   "libncurses-dev) and build again, or use --once");
#endif
    }
    if (!zp_live_wait(board->live, interval_ns, error) || !zp_board_read(board, error))
        return false;
    zp_frame_print_whole(board, order_from(arguments), stdout);
    return true;
}

static int top(const zp_arguments *arguments) {
    zp_report_options options = {0};
    int64_t interval_ns = ZP_NS_PER_SECOND;
    int status = zp_report_options_from(arguments, &options);
    if (status == ZP_EXIT_DONE)
        status = zp_duration_from(arguments, ZP_OPTION_INTERVAL, &interval_ns);
    if (status != ZP_EXIT_DONE) return status;
    if (!arguments->operand_count) return list_processes();

    zp_live live;
    status = zp_live_from(arguments->operands[0], &live);
    if (status != ZP_EXIT_DONE) return status;
    zp_board board = {.live = &live, .filters = options.filters, .row_limit = options.rows};
    ecoprof_error error;
    if (!show(&board, arguments, interval_ns, &error)) status = zp_say_failed("%s", error.message);
    zp_board_free(&board);
    zp_live_close(&live);
    return status;
}

const zp_command zp_command_top = {
    .name = "top",
    .synopsis = "[OPTIONS] [PID]",
    .summary = "watch a running program",
    .description =
        "Shows the hottest functions, allocations by path and by type, and threads, each second.\n"
        "It reads the program's recording, and does not stop it. Without PID, it lists the\n"
        "processes that are being profiled.\n"
        "\n"
        "Keys: 1 to 4 or Tab choose a list, arrows move, Enter opens a row and Esc goes back,\n"
        "s sorts by the next column, a shows totals or rates, m your code or all code,\n"
        "r pauses or starts the recording, q quits.\n",
    .examples = (const zp_example[]){{"zprof top", "the processes that can be watched"},
                                     {"zprof top 4711", "watch one"},
                                     {"zprof top 4711 --once --sort live",
                                      "print one frame, largest live bytes first"},
                                     {0}},
    .groups = ZP_IN(TOP) | ZP_IN(FILTER),
    .most_operands = 1,
    .run = top,
};

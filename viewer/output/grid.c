/* Lays out a table. Each column starts as wide as its widest cell, and the widest text column is
 * then narrowed until the rows fit. */
#include "output/grid.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"
#include "output/figures.h"
#include "output/path_fit.h"
#include "terminal/text.h"

#define MARGIN 1
#define GAP 2
#define NARROWEST_TEXT 8
#define COMPARED_ROWS 10 /* a path is told apart from those this near to it */

void zp_grid_text(zp_grid *grid, const char *text) {
    ZP_PUSH(&grid->cells, text && *text ? zp_text_printable(text) : NULL);
}

void zp_grid_take(zp_grid *grid, char *text) {
    zp_grid_text(grid, text);
    free(text);
}

void zp_grid_amount(zp_grid *grid, zp_metric metric, const int64_t *sums, size_t id) {
    zp_figure figure =
        sums ? zp_marked_amount(&grid->estimates, metric, sums[id]) : (zp_figure){""};
    zp_grid_text(grid, sums && sums[id] == 0 ? "-" : figure.text);
}

void zp_grid_share(zp_grid *grid, const int64_t *sums, size_t id, int64_t total) {
    zp_figure figure = sums ? zp_percent(sums[id], total) : (zp_figure){""};
    zp_grid_text(grid, sums && sums[id] == 0 ? "-" : figure.text);
}

void zp_grid_link(zp_grid *grid, zp_link link) {
    link.cell = grid->cells.count - 1;
    link.text_bytes = grid->cells.items[link.cell] ? strlen(grid->cells.items[link.cell]) : 0;
    ZP_PUSH(&grid->links, link);
}

void zp_grid_extend(zp_grid *grid, const char *separator, const char *text) {
    char *start = grid->cells.items[--grid->cells.count];
    zp_grid_take(grid, zp_format("%s%s%s", start, separator, text));
    free(start);
}

size_t zp_grid_row_count(const zp_grid *grid) {
    return grid->column_count ? grid->cells.count / grid->column_count : 0;
}

void zp_grid_drop_last_row(zp_grid *grid) {
    for (size_t i = 0; i < grid->column_count; i++) free(grid->cells.items[--grid->cells.count]);
}

void zp_grid_free(zp_grid *grid) {
    for (size_t i = 0; i < grid->cells.count; i++) free(grid->cells.items[i]);
    free(grid->cells.items);
    free(grid->links.items);
}

/* A blank column has the width 0. Returns the width of a whole row. */
static size_t measure(const zp_grid *grid, size_t *widths) {
    size_t total = MARGIN;
    for (size_t column = 0; column < grid->column_count; column++) {
        for (size_t i = column; i < grid->cells.count; i += grid->column_count) {
            size_t width = grid->cells.items[i] ? zp_text_width(grid->cells.items[i]) : 0;
            if (width > widths[column]) widths[column] = width;
        }
        if (widths[column] == 0) continue;
        size_t title = zp_text_width(grid->columns[column].title);
        if (title > widths[column]) widths[column] = title;
        total += (total > MARGIN ? GAP : 0) + widths[column];
    }
    return total;
}

/* A cut place or name cannot be looked up, so other text gives way first. */
static size_t *next_to_narrow(const zp_grid *grid, size_t *widths, bool spares_names) {
    static const size_t spared[] = {[ZP_COLUMN_TEXT] = 12,
                                    [ZP_COLUMN_NOTED] = 24,
                                    [ZP_COLUMN_NAME] = 28,
                                    [ZP_COLUMN_PLACE] = 32};
    size_t *widest = NULL;
    for (size_t i = 0; i < grid->column_count; i++) {
        zp_column_kind kind = grid->columns[i].kind;
        if (kind != ZP_COLUMN_FIGURE &&
            widths[i] > (spares_names ? spared[kind] : NARROWEST_TEXT) &&
            (!widest || widths[i] > *widest))
            widest = &widths[i];
    }
    return widest;
}

static void narrow(const zp_grid *grid, size_t *widths, size_t excess) {
    for (; excess > 0; excess--) {
        size_t *width = next_to_narrow(grid, widths, true);
        if (!width) width = next_to_narrow(grid, widths, false);
        if (!width) return;
        --*width;
    }
}

static char *fit_noted(const char *text, size_t width) {
    const char *gap = strstr(text, "  ");
    if (!gap) return zp_text_keep_start(text, width);
    char *closed_up = zp_format("%.*s  %s", (int)(gap - text), text, gap + strspn(gap, " "));
    if (zp_text_width(closed_up) > width) closed_up[gap - text] = '\0';
    char *fitted = zp_text_keep_start(closed_up, width);
    free(closed_up);
    return fitted;
}

char *zp_grid_fit(const char *text, zp_column_kind kind, size_t width) {
    if (kind == ZP_COLUMN_NOTED && zp_text_width(text) > width) return fit_noted(text, width);
    if (kind == ZP_COLUMN_TEXT || zp_text_width(text) <= width)
        return zp_text_keep_start(text, width);
    const char *last = zp_name_last_part(text);
    if (kind != ZP_COLUMN_NAME || zp_text_width(last) < width || strstr(last, "+0x"))
        return zp_text_keep_end(text, width);
    /* A function's own name matters more than the end of its template arguments. */
    char *tail = zp_format("%s%s", last > text ? "…" : "", last);
    char *start = zp_text_keep_start(tail, width);
    free(tail);
    return start;
}

static char *fit_cell(const zp_grid *grid, size_t cell, size_t width) {
    const char *whole = grid->cells.items[cell], *others[2 * COMPARED_ROWS + 1];
    size_t stride = grid->column_count, reach = COMPARED_ROWS * stride, count = 0;
    zp_column_kind kind = grid->columns[cell % stride].kind;
    if (kind != ZP_COLUMN_NAME || zp_text_width(whole) <= width)
        return zp_grid_fit(whole, kind, width);
    for (size_t i = cell > reach ? cell - reach : cell % stride;
         i < grid->cells.count && i <= cell + reach; i += stride)
        others[count++] = grid->cells.items[i];
    char *path = zp_path_fit(whole, others, count, width);
    return path ? path : zp_grid_fit(whole, kind, width);
}

/* `cells` is NULL for the titles. Padding is owed until more text comes, so no line ends in it. */
static void print_row(const zp_grid *grid, const size_t *widths, char *const *cells,
                      const zp_style *style, FILE *out) {
    size_t owed = MARGIN;
    for (size_t i = 0; i < grid->column_count; i++) {
        if (widths[i] == 0) continue;
        zp_column_kind kind = grid->columns[i].kind;
        const char *whole = cells ? cells[i] : grid->columns[i].title;
        if (whole && *whole) {
            char *text = cells ? fit_cell(grid, cells + i - grid->cells.items, widths[i])
                               : zp_grid_fit(whole, kind, widths[i]);
            size_t spare = widths[i] - zp_text_width(text);
            fprintf(out, "%*s", (int)(owed + (kind == ZP_COLUMN_FIGURE ? spare : 0)), "");
            zp_ink ink = kind == ZP_COLUMN_PLACE ? ZP_INK_PLACE : ZP_INK_PLAIN;
            zp_style_write(style, cells ? ink : ZP_INK_FAINT, text, out);
            owed = GAP + (kind == ZP_COLUMN_FIGURE ? 0 : spare);
            free(text);
        } else {
            owed += widths[i] + GAP;
        }
    }
    fputc('\n', out);
}

void zp_grid_print(const zp_grid *grid, const zp_style *style, FILE *out) {
    size_t row_count = zp_grid_row_count(grid);
    if (row_count == 0) return;
    size_t widths[ZP_GRID_MAX_COLUMNS] = {0};
    size_t needed = measure(grid, widths);
    if (style->cuts_text && needed > style->width) narrow(grid, widths, needed - style->width);
    print_row(grid, widths, NULL, style, out);
    for (size_t row = 0; row < row_count; row++)
        print_row(grid, widths, grid->cells.items + row * grid->column_count, style, out);
}

/* A table of text. It is filled a cell at a time, row by row, and sized only when printed. A column
 * whose cells are all blank is left out, so a section need not ask what was recorded. */
#ifndef ZP_OUTPUT_GRID_H
#define ZP_OUTPUT_GRID_H

#include <stdio.h>

#include "analysis/costs/estimates.h"
#include "containers/array.h"
#include "terminal/style.h"

#define ZP_GRID_MAX_COLUMNS 12

typedef enum {
    ZP_COLUMN_FIGURE, /* aligned right, and never cut */
    ZP_COLUMN_TEXT,   /* loses its end if too wide */
    ZP_COLUMN_NOTED,  /* text, and after two spaces a note, which is shown whole or not at all */
    ZP_COLUMN_NAME,   /* loses its start, since a name or a path says most at its end */
    ZP_COLUMN_PLACE,  /* the same, in the colour of places */
} zp_column_kind;

typedef struct {
    const char *title; /* must outlive the grid */
    zp_column_kind kind;
} zp_column;

/* What a cell stands for, by id, so that the web page can link to it. A terminal shows none. */
typedef struct {
    enum {
        ZP_LINK_FUNCTION, /* its cost in `metric` */
        ZP_LINK_PLACE,    /* where the function is defined, or the frame's clause if it has one */
        ZP_LINK_STEP,     /* a frame of a path, whose cell has one for each, innermost first */
    } kind;
    ecoprof_id function, frame;
    zp_metric metric;
    unsigned repeats;        /* of a step */
    bool is_indirect;        /* hidden frames lie between the step and its caller */
    size_t cell, text_bytes; /* the grid sets these: the cell, and how long it then was */
} zp_link;

typedef struct {
    zp_column columns[ZP_GRID_MAX_COLUMNS];
    size_t column_count;
    ZP_ARRAY(char *) cells;
    zp_estimates estimates;  /* which amounts are marked */
    ZP_ARRAY(zp_link) links; /* in the order of their cells */
} zp_grid;

/* Each adds the next cell. Text may be anything; NULL is blank. zp_grid_take frees its text. */
void zp_grid_text(zp_grid *grid, const char *text);
void zp_grid_take(zp_grid *grid, char *text);
/* `sums[id]` in the metric's unit, or as a share of `total`: "-" for 0, blank if `sums` is NULL. */
void zp_grid_amount(zp_grid *grid, zp_metric metric, const int64_t *sums, size_t id);
void zp_grid_share(zp_grid *grid, const int64_t *sums, size_t id, int64_t total);

/* Adds a link to the last cell. */
void zp_grid_link(zp_grid *grid, zp_link link);

/* Appends to the last cell, which is not blank, a text that its links do not stand for. */
void zp_grid_extend(zp_grid *grid, const char *separator, const char *text);

size_t zp_grid_row_count(const zp_grid *grid);
void zp_grid_drop_last_row(zp_grid *grid);

/* Printable text as a column of that kind and width would cut it. For free(). */
char *zp_grid_fit(const char *text, zp_column_kind kind, size_t width);

/* Prints a line of titles and the rows, or nothing if there are no rows. */
void zp_grid_print(const zp_grid *grid, const zp_style *style, FILE *out);
void zp_grid_free(zp_grid *grid);

#endif

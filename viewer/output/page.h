/* A text report before it is printed: paragraphs and grids, in order. Sections add all that they
 * would like to show, and the page then drops rows until it is short enough, so that no section
 * needs to know of the others. */
#ifndef ZP_OUTPUT_PAGE_H
#define ZP_OUTPUT_PAGE_H

#include "output/grid.h"
#include "output/json.h"

typedef struct {
    zp_style style;
    ZP_ARRAY(struct zp_block *) blocks;
    zp_estimates estimates; /* for its grids */
} zp_page;

/* The formatted text may be anything, and is wrapped to the page's width. */

/* A blank line, and a paragraph that opens with `title`. */
void zp_page_heading(zp_page *page, const char *title, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A paragraph that opens with `lead` in its ink. */
void zp_page_paragraph(zp_page *page, zp_ink ink, const char *lead, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* The same, with `indent` blanks before its later lines. */
void zp_page_item(zp_page *page, zp_ink ink, const char *lead, int indent, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
/* One line, which is cut and not wrapped. */
void zp_page_line(zp_page *page, zp_ink ink, const char *lead, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void zp_page_blank(zp_page *page);

/* A view of the browser's page, and for the overview a range of the run. */
typedef struct {
    const char *view;
    int64_t from_ns, to_ns;
} zp_destination;

/* The last paragraph ends with `options` for the terminal. A browser links to `destination`
 * instead. */
void zp_page_link_ending(zp_page *page, const char *options, zp_destination destination);

/* An empty grid, which the page owns. `columns` ends with {0}. Where rows must go, each grid keeps
 * them in proportion to its `weight`, which is at least 1. */
zp_grid *zp_page_grid(zp_page *page, const zp_column *columns, unsigned weight);

size_t zp_page_height(const zp_page *page);
void zp_page_shorten(zp_page *page, size_t height);

void zp_page_print(const zp_page *page, FILE *out);
/* Appends a {lead, text, isHeading, ending?} for each line that is not blank, and a {columns:
 * [{title, kind}], cells, links} for each grid that has rows. Blank cells are null. The links' ids
 * are those of `profile`. */
void zp_page_describe(const zp_page *page, const ecoprof *profile, json_object *blocks);
void zp_page_free(zp_page *page);

#endif

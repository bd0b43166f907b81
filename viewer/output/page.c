/* A page is a list of blocks, each one line or one grid. Paragraphs are wrapped into lines as they
 * are added. */
#include "output/page.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/calls/lines.h"
#include "terminal/text.h"

#define HANGING_INDENT 2

struct zp_block {
    zp_ink ink; /* of the lead */
    char *lead;
    char *text;   /* NULL for a grid */
    char *ending; /* of the text, if that stands for a link to the destination */
    zp_destination destination;
    zp_grid grid;
    unsigned weight;
};

static struct zp_block *add_block(zp_page *page) {
    struct zp_block *block = zp_allocate(1, sizeof *block);
    ZP_PUSH(&page->blocks, block);
    return block;
}

static void add_line(zp_page *page, zp_ink ink, const char *lead, const char *text, size_t length) {
    *add_block(page) = (struct zp_block){
        .ink = ink, .lead = zp_format("%s", lead), .text = zp_format("%.*s", (int)length, text)};
}

static size_t line_length(const char *text, size_t width) {
    size_t fitting = zp_text_fitting_bytes(text, width);
    if (text[fitting] == '\0') return fitting;
    const char *space = memrchr(text, ' ', fitting + 1);
    return space && space > text ? (size_t)(space - text) : fitting;
}

static void add_paragraph(zp_page *page, zp_ink ink, const char *lead, int indent,
                          const char *format, va_list arguments) {
    char *blanks = zp_format("%*s", indent, "");
    char *raw = zp_format_list(format, arguments), *text = zp_text_printable(raw);
    const char *rest = text;
    do {
        size_t length = line_length(rest, page->style.width - zp_text_width(lead));
        add_line(page, ink, lead, rest, length);
        rest += length + strspn(rest + length, " ");
        lead = blanks;
        ink = ZP_INK_PLAIN;
    } while (*rest);
    free(text);
    free(raw);
    free(blanks);
}

void zp_page_blank(zp_page *page) {
    add_line(page, ZP_INK_PLAIN, "", "", 0);
}

void zp_page_link_ending(zp_page *page, const char *options, zp_destination destination) {
    struct zp_block *block = page->blocks.items[page->blocks.count - 1];
    block->ending = zp_format("%s", options);
    block->destination = destination;
}

void zp_page_heading(zp_page *page, const char *title, const char *format, ...) {
    zp_page_blank(page);
    va_list arguments;
    va_start(arguments, format);
    add_paragraph(page, ZP_INK_HEADING, title, HANGING_INDENT, format, arguments);
    va_end(arguments);
}

void zp_page_paragraph(zp_page *page, zp_ink ink, const char *lead, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_paragraph(page, ink, lead, HANGING_INDENT, format, arguments);
    va_end(arguments);
}

void zp_page_item(zp_page *page, zp_ink ink, const char *lead, int indent, const char *format,
                  ...) {
    va_list arguments;
    va_start(arguments, format);
    add_paragraph(page, ink, lead, indent, format, arguments);
    va_end(arguments);
}

void zp_page_line(zp_page *page, zp_ink ink, const char *lead, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *raw = zp_format_list(format, arguments), *whole = zp_text_printable(raw);
    va_end(arguments);
    size_t taken = zp_text_width(lead);
    bool is_cut = page->style.cuts_text && taken < page->style.width;
    char *text = zp_text_keep_start(whole, is_cut ? page->style.width - taken : SIZE_MAX);
    add_line(page, ink, lead, text, strlen(text));
    free(text);
    free(whole);
    free(raw);
}

zp_grid *zp_page_grid(zp_page *page, const zp_column *columns, unsigned weight) {
    struct zp_block *block = add_block(page);
    block->weight = weight;
    block->grid.estimates = page->estimates;
    for (; columns->title; columns++) {
        assert(block->grid.column_count < ZP_GRID_MAX_COLUMNS);
        block->grid.columns[block->grid.column_count++] = *columns;
    }
    return &block->grid;
}

size_t zp_page_height(const zp_page *page) {
    size_t height = 0;
    for (size_t i = 0; i < page->blocks.count; i++) {
        size_t rows = zp_grid_row_count(&page->blocks.items[i]->grid);
        height += rows + (rows > 0 || page->blocks.items[i]->text);
    }
    return height;
}

/* A grid's only row goes last of all. */
static double crowding(const struct zp_block *block) {
    size_t rows = zp_grid_row_count(&block->grid);
    return rows == 0 ? 0 : ((rows > 1) + (double)rows / block->weight);
}

void zp_page_shorten(zp_page *page, size_t height) {
    while (zp_page_height(page) > height) {
        struct zp_block *fullest = page->blocks.items[0];
        for (size_t i = 1; i < page->blocks.count; i++)
            if (crowding(page->blocks.items[i]) >= crowding(fullest))
                fullest = page->blocks.items[i];
        if (zp_grid_row_count(&fullest->grid) == 0) return;
        zp_grid_drop_last_row(&fullest->grid);
    }
}

void zp_page_print(const zp_page *page, FILE *out) {
    for (size_t i = 0; i < page->blocks.count; i++) {
        const struct zp_block *block = page->blocks.items[i];
        if (!block->text) {
            zp_grid_print(&block->grid, &page->style, out);
            continue;
        }
        zp_style_write(&page->style, block->ink, block->lead, out);
        fprintf(out, "%s\n", block->text);
    }
}

static void describe_link(const zp_link *link, const char *text, const ecoprof *profile,
                          json_object *row) {
    static const char *const kinds[] = {
        [ZP_LINK_FUNCTION] = "function", [ZP_LINK_PLACE] = "place", [ZP_LINK_STEP] = "step"};
    zp_json_set_number(row, "cell", (int64_t)link->cell);
    zp_json_set_text(row, "kind", kinds[link->kind]);
    zp_json_set_number(row, "id", link->function);
    zp_json_set_text(row, "metric", zp_metrics[link->metric].name);
    zp_json_set_text(row, "rest", text ? text + link->text_bytes : NULL);
    zp_json_set_number(row, "repeats", link->repeats);
    zp_json_set_flag(row, "isIndirect", link->is_indirect);
    const ecoprof_frame *frame = &profile->frames.items[link->frame];
    zp_json_set_text(row, "path", ecoprof_text(profile, frame->file));
    zp_json_set_number(row, "line", frame->line);
    zp_json_set_number(row, "clause", link->frame ? zp_clause_key(profile, frame) : 0);
}

static void describe_grid(const zp_grid *grid, const ecoprof *profile, json_object *block) {
    static const char *const kinds[] = {[ZP_COLUMN_FIGURE] = "figure",
                                        [ZP_COLUMN_TEXT] = "text",
                                        [ZP_COLUMN_NOTED] = "noted",
                                        [ZP_COLUMN_NAME] = "name",
                                        [ZP_COLUMN_PLACE] = "place"};
    json_object *columns = zp_json_set_array(block, "columns");
    for (size_t i = 0; i < grid->column_count; i++) {
        json_object *column = zp_json_add_row(columns);
        zp_json_set_text(column, "title", grid->columns[i].title);
        zp_json_set_text(column, "kind", kinds[grid->columns[i].kind]);
    }
    json_object *cells = zp_json_set_array(block, "cells");
    for (size_t i = 0; i < grid->cells.count; i++)
        json_object_array_add(cells, zp_json_text(grid->cells.items[i]));
    json_object *links = zp_json_set_array(block, "links");
    for (size_t i = 0; i < grid->links.count; i++)
        describe_link(&grid->links.items[i], grid->cells.items[grid->links.items[i].cell], profile,
                      zp_json_add_row(links));
}

static void describe_ending(const struct zp_block *block, json_object *ending) {
    zp_json_set_text(ending, "text", block->ending);
    zp_json_set_text(ending, "view", block->destination.view);
    zp_json_set_number(ending, "fromNs", block->destination.from_ns);
    zp_json_set_number(ending, "toNs", block->destination.to_ns);
}

void zp_page_describe(const zp_page *page, const ecoprof *profile, json_object *blocks) {
    for (size_t i = 0; i < page->blocks.count; i++) {
        const struct zp_block *block = page->blocks.items[i];
        if (zp_grid_row_count(&block->grid) > 0) {
            describe_grid(&block->grid, profile, zp_json_add_row(blocks));
        } else if (block->text && (*block->lead || *block->text)) {
            json_object *line = zp_json_add_row(blocks);
            zp_json_set_text(line, "lead", block->lead);
            zp_json_set_text(line, "text", block->text);
            json_object_object_add(line, "isHeading",
                                   json_object_new_boolean(block->ink == ZP_INK_HEADING));
            if (block->ending) describe_ending(block, zp_json_set_object(line, "ending"));
        }
    }
}

void zp_page_free(zp_page *page) {
    for (size_t i = 0; i < page->blocks.count; i++) {
        struct zp_block *block = page->blocks.items[i];
        zp_grid_free(&block->grid);
        free(block->lead);
        free(block->text);
        free(block->ending);
        free(block);
    }
    free(page->blocks.items);
}

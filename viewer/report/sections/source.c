/* --source: a function's lines, each with its cost, callees included. A lambda's lines count where
 * they stand, inside the function that holds them. */
#include <stdlib.h>
#include <string.h>

#include "analysis/source/extents.h"
#include "report/subject_report.h"
#include "terminal/text.h"

#define TAB_COLUMNS 4
#define LONGEST_WHOLE 60 /* a longer function shows only the lines near a cost */
#define CONTEXT_LINES 2
#define NUMBER_COLUMNS 7
#define WRAPPED_INDENT 8

/* The rows of the costs. The function's own lines follow these. */
enum { OUTSIDE, IN_ALL, ELSEWHERE, FIRST_LINE };

typedef struct {
    zp_subject *subject;
    const ecoprof_function *function;
    size_t row_count;
} listing;

static uint32_t line_at(const listing *self, size_t row) {
    return self->function->line + (row - FIRST_LINE);
}

static const char *text_at(const listing *self, size_t row) {
    return ecoprof_find_source(self->subject->report->profile, self->function->file,
                               line_at(self, row));
}

static listing start_listing(zp_subject *subject) {
    const ecoprof *profile = subject->report->profile;
    listing self = {subject, &profile->functions.items[subject->function], FIRST_LINE};
    uint32_t *last_lines = zp_function_last_lines(profile);
    for (size_t id = 1; self.function->line && id < profile->functions.count; id++) {
        size_t count = FIRST_LINE + 1 + (last_lines[id] - self.function->line);
        if (subject->subjects[id] == subject->function && count > self.row_count)
            self.row_count = count;
    }
    free(last_lines);
    return self;
}

static uint32_t row_of(const listing *self, const ecoprof_frame *frame) {
    uint32_t offset = frame->line - self->function->line;
    if (frame->file == self->function->file && offset < self->row_count - FIRST_LINE)
        return FIRST_LINE + offset;
    return self->subject->subjects[frame->function] == self->subject->function ? ELSEWHERE
                                                                               : OUTSIDE;
}

static void sum_costs(const listing *self) {
    const zp_tree *tree = &self->subject->tree;
    uint32_t *rows = zp_allocate(tree->nodes.count, sizeof *rows);
    for (size_t node = 1; node < tree->nodes.count; node++)
        rows[node] = row_of(self, zp_node_frame(tree, node));
    zp_subject_sum_costs(self->subject, rows, self->row_count, IN_ALL);
    free(rows);
}

static bool is_listed(const listing *self, size_t row) {
    if (zp_cost_table_has_cost(&self->subject->costs, row)) return true;
    if (!text_at(self, row)) return false;
    if (self->row_count - FIRST_LINE <= LONGEST_WHOLE || row == FIRST_LINE) return true;
    for (size_t near = row - CONTEXT_LINES; near <= row + CONTEXT_LINES; near++)
        if (near >= FIRST_LINE && near < self->row_count &&
            zp_cost_table_has_cost(&self->subject->costs, near))
            return true;
    return false;
}

static size_t indent_columns(const char *text) {
    size_t columns = 0;
    for (; *text == ' ' || *text == '\t'; text++)
        columns += *text == ' ' ? 1 : TAB_COLUMNS - columns % TAB_COLUMNS;
    return columns;
}

/* The text, indented from the function's first line. For free(). */
static char *code_at(const listing *self, size_t row) {
    const char *text = text_at(self, row), *first = text_at(self, FIRST_LINE);
    if (!text || !text[strspn(text, " \t")]) return NULL;
    size_t indent = indent_columns(text), margin = first ? indent_columns(first) : 0;
    return zp_format("%*s%s", (int)(indent > margin ? indent - margin : 0), "",
                     text + strspn(text, " \t"));
}

static void print_blank_figures(zp_grid *grid) {
    for (size_t i = 2; i < grid->column_count; i++) zp_grid_text(grid, NULL);
}

/* Takes `number` and `code`. Code that has a cost is wrapped, and other code is cut. */
static void print_row(const listing *self, size_t row, char *number, char *code, zp_grid *grid) {
    const zp_cost_table *costs = &self->subject->costs;
    const zp_style *style = &self->subject->page->style;
    bool wraps = style->cuts_text && zp_cost_table_has_cost(costs, row);
    size_t room = wraps ? style->width - costs->width - NUMBER_COLUMNS : SIZE_MAX / 2;
    char *printable = zp_text_printable(code ? code : "");
    zp_cost_table_print_row(costs, row, grid);
    zp_grid_take(grid, number);
    int indent = 0;
    for (const char *rest = printable;; indent = WRAPPED_INDENT) {
        size_t length = zp_text_fitting_bytes(rest, room - indent);
        const char *space = rest[length] ? memrchr(rest, ' ', length) : NULL;
        if (space && space > rest + length / 2) length = space - rest;
        zp_grid_take(grid, zp_format("%*s%.*s", indent, "", (int)length, rest));
        rest += length + strspn(rest + length, " ");
        if (!*rest) break;
        print_blank_figures(grid);
        zp_grid_text(grid, NULL);
    }
    free(printable);
    free(code);
}

static void print_listing(const listing *self, zp_page *page) {
    static const zp_column columns[] = {{"line", ZP_COLUMN_FIGURE}, {"", ZP_COLUMN_TEXT}, {0}};
    const zp_cost_table *costs = &self->subject->costs;
    zp_grid *grid = zp_cost_table_grid(costs, columns, page);
    bool has_text = false;
    for (size_t row = FIRST_LINE, next = FIRST_LINE; row < self->row_count; row++) {
        if (!is_listed(self, row)) continue;
        has_text |= text_at(self, row) != NULL;
        if (row != next && has_text) {
            print_blank_figures(grid);
            zp_grid_text(grid, "…");
            zp_grid_text(grid, NULL);
        }
        print_row(self, row, zp_format("%u", line_at(self, row)), code_at(self, row), grid);
        next = row + 1;
    }
    if (self->row_count > FIRST_LINE && zp_cost_table_has_cost(costs, ELSEWHERE))
        print_row(self, ELSEWHERE, NULL, zp_format("(on no one line)"), grid);
    print_row(self, IN_ALL, NULL, zp_format("(in all)"), grid);
    if (has_text) return;
    zp_page_paragraph(
        page, ZP_INK_PLAIN, "", "%s",
        self->row_count == FIRST_LINE ? "It has no line numbers; build it with -g."
        : self->function->flags & ECOPROF_FUNCTION_USER
            ? "The profile lacks its text: the file was gone, or --no-source was given."
            : "A profile keeps the text of your own code only.");
}

static void describe_listing(const listing *self, json_object *object) {
    zp_cost_table_describe_row(&self->subject->costs, IN_ALL, object);
    json_object *lines = zp_json_set_array(object, "lines");
    for (size_t row = FIRST_LINE; row < self->row_count; row++) {
        if (!text_at(self, row) && !zp_cost_table_has_cost(&self->subject->costs, row)) continue;
        json_object *line = zp_json_add_row(lines);
        zp_json_set_number(line, "line", line_at(self, row));
        zp_json_set_text(line, "code", text_at(self, row));
        zp_cost_table_describe_row(&self->subject->costs, row, line);
    }
}

static void show(zp_subject *subject) {
    listing self = start_listing(subject);
    sum_costs(&self);
    if (subject->page)
        print_listing(&self, subject->page);
    else
        describe_listing(&self, subject->object);
}

static void print(const zp_report *report, zp_page *page) {
    zp_subjects_print(report, show, page);
}

static void describe(const zp_report *report, json_object *root) {
    zp_subjects_describe(report, show, zp_json_set_array(root, "source"));
}

const zp_section zp_section_source = {ZP_IN_VIEW(SOURCE), print, ZP_IN_VIEW(SOURCE), describe};

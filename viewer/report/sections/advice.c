/* Advice: what to change, and what that saves. The summary ends with the best few. */
#include "analysis/calls/lines.h"
#include "analysis/source/names.h"
#include "output/figures.h"
#include "patch/patch.h"
#include "report/advice_words.h"
#include "report/section.h"
#include "terminal/text.h"

#define SUMMARY_PIECES 3
#define LINES_BEFORE 2
#define LINES_AFTER 1
#define TAB_WIDTH 4

static bool has_fix(const zp_advice_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].fix.kind != ZP_FIX_NONE) return true;
    return false;
}

static int indent_of(size_t index) {
    return snprintf(NULL, 0, "%zu. ", index + 1);
}

static char *lead_of(const ecoprof *profile, const zp_advice *advice, size_t index, size_t width) {
    const ecoprof_frame *frame = &profile->frames.items[advice->place];
    char *raw = zp_place(profile, frame->function, frame->file, frame->line);
    char *printable = zp_text_printable(raw), *place = zp_text_keep_end(printable, width / 2);
    char *lead = zp_format("%zu. %s", index + 1, place);
    free(place);
    free(printable);
    free(raw);
    return lead;
}

static void print_piece(const zp_report *report, const zp_advice_list *list, size_t index,
                        zp_page *page) {
    const zp_advice *advice = &list->items[index];
    bool is_brief = report->options->view == ZP_VIEW_SUMMARY;
    const char *grounds = is_brief && !advice->rests_on_run ? NULL : zp_advice_grounds(advice);
    char *lead = lead_of(report->profile, advice, index, page->style.width);
    char *saving = zp_advice_saving(list, advice);
    char *outcome = zp_format("%s%s%s", saving, grounds ? " " : "", grounds ?: "");
    int indent = indent_of(index);
    /* The summary has no room for two lines that are half empty. */
    bool runs_on =
        is_brief && zp_text_width(lead) + strlen("  ") + strlen(advice->text) > page->style.width;
    zp_page_item(page, ZP_INK_PLACE, lead, indent, "  %s%s%s", advice->text, runs_on ? " " : "",
                 runs_on ? outcome : "");
    if (!runs_on) zp_page_item(page, ZP_INK_PLAIN, "", indent, "%*s%s", indent, "", outcome);
    free(outcome);
    free(saving);
    free(lead);
}

/* The width of the blanks that start the line. `*text` moves past them. */
static size_t skip_indentation(const char **text) {
    size_t width = 0;
    for (; **text == ' ' || **text == '\t'; ++*text) width += **text == ' ' ? 1 : TAB_WIDTH;
    return width;
}

static void print_excerpt(const ecoprof *profile, const zp_advice *advice, int indent,
                          zp_page *page) {
    const ecoprof_frame *frame = &profile->frames.items[advice->place];
    if (!frame->line) return;
    uint32_t first = frame->line > LINES_BEFORE ? frame->line - LINES_BEFORE : 1;
    uint64_t last = (uint64_t)frame->line + LINES_AFTER;
    size_t margin = SIZE_MAX;
    for (uint64_t line = first; line <= last; line++) {
        const char *text = ecoprof_find_source(profile, frame->file, line) ?: "";
        size_t width = skip_indentation(&text);
        if (*text && width < margin) margin = width;
    }
    for (uint64_t line = first; line <= last; line++) {
        const char *text = ecoprof_find_source(profile, frame->file, line) ?: "";
        size_t width = skip_indentation(&text);
        if (!*text) continue;
        bool is_marked = line == frame->line;
        char *lead = zp_format("%*s%c %*u", indent, "", is_marked ? '>' : ' ',
                               snprintf(NULL, 0, "%u", (unsigned)last), (unsigned)line);
        zp_page_line(page, is_marked ? ZP_INK_PLACE : ZP_INK_FAINT, lead, "  %*s%s",
                     (int)(width - margin), "", text);
        free(lead);
    }
}

static void print_best(const zp_report *report, const zp_advice_list *list, zp_page *page) {
    size_t rows = report->options->view == ZP_VIEW_SUMMARY ? SUMMARY_PIECES
                                                           : zp_report_rows(report, SUMMARY_PIECES);
    if (!list->count) {
        const char *gap = zp_advice_gap_of_shrink(report->mine, true);
        if (gap) zp_page_paragraph(page, ZP_INK_PLAIN, "", "%s", gap);
        return;
    }
    char *all = list->count > rows ? zp_format("all %zu", list->count) : zp_format("the source");
    zp_page_heading(page, "Advice", ", best first; `zprof view --advice` shows %s%s", all,
                    has_fix(list) ? ", and --patch prints a diff" : "");
    free(all);
    for (size_t i = 0; i < list->count && i < rows; i++) print_piece(report, list, i, page);
    const char *gap = zp_advice_main_gap(report->mine);
    if (gap) zp_page_paragraph(page, ZP_INK_PLAIN, "", "%s", gap);
}

static void print_all(const zp_report *report, const zp_advice_list *list, zp_page *page) {
    if (list->count)
        zp_page_heading(page, "Advice", ", best first%s",
                        has_fix(list) ? "; `zprof view --patch` prints a diff of what is proved"
                                      : "");
    else
        zp_page_heading(page, "No advice", ": %s `zprof view --text` shows what your lines cost.",
                        ZP_NO_ADVICE);
    for (size_t i = 0; i < list->count; i++) {
        zp_page_blank(page);
        print_piece(report, list, i, page);
        print_excerpt(report->profile, &list->items[i], indent_of(i), page);
    }
    zp_strings gaps = zp_advice_gaps(report->mine);
    if (gaps.count) zp_page_blank(page);
    for (size_t i = 0; i < gaps.count; i++)
        zp_page_paragraph(page, ZP_INK_PLAIN, "", "%s", gaps.items[i]);
    zp_strings_free(&gaps);
}

static void print(const zp_report *report, zp_page *page) {
    bool is_all = report->options->view == ZP_VIEW_ADVICE;
    zp_advice_list list = zp_advise(report->mine);
    if (is_all) zp_advice_list_cut(&list, report->options->rows);
    (is_all ? print_all : print_best)(report, &list, page);
    zp_advice_list_free(&list);
}

static void describe_one(const ecoprof *profile, const zp_advice *advice, json_object *row) {
    const ecoprof_frame *frame = &profile->frames.items[advice->place];
    char *code = zp_frame_clause(profile, frame);
    zp_json_set_text(row, "kind", zp_advice_kind_name(advice->kind));
    zp_json_set_place(row, profile, frame->file, frame->line);
    zp_json_set_text(row, "function", zp_function_name(profile, frame->function, false));
    zp_json_set_text(row, "code", code);
    zp_json_set_text(row, "text", advice->text);
    if (advice->elements) zp_json_set_number(row, "elements", advice->elements);
    zp_json_set_flag(row, "rests_on_run", advice->rests_on_run);
    zp_json_set_flag(row, "proven", advice->fix.kind != ZP_FIX_NONE);
    json_object *saves = zp_json_set_object(row, "saves");
    zp_json_set_number(saves, "allocs", advice->saves.allocs);
    zp_json_set_number(saves, "bytes", advice->saves.bytes);
    zp_json_set_number(saves, "cpu_us", advice->saves.cpu_ns / 1000);
    if (advice->held_bytes) zp_json_set_number(saves, "held_bytes", advice->held_bytes);
    if (advice->wait_ns) zp_json_set_number(saves, "wait_us", advice->wait_ns / 1000);
    if (advice->is_estimate) zp_json_set_flag(saves, "estimated", true);
    free(code);
}

static void describe_diff(const zp_patch *patch, json_object *root) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out) zp_diff_write(&patch->insertions, patch->folder, out);
    if (out && fclose(out) == 0) zp_json_set_text(root, "patch", text);
    free(text);
}

static void describe(const zp_report *report, json_object *root) {
    zp_advice_list list = zp_advise(report->mine);
    zp_advice_list_cut(&list, report->options->rows);
    zp_patch patch;
    ecoprof_error error; /* each piece that it concerns repeats it */
    zp_patch_make(report->mine, &list, &patch, &error);
    json_object *rows = zp_json_set_array(root, "advice");
    for (size_t i = 0; i < list.count; i++) {
        json_object *row = zp_json_add_row(rows);
        describe_one(report->profile, &list.items[i], row);
        zp_json_set_flag(row, "patched", zp_patch_has(&patch, &list, i) || patch.is_applied[i]);
        zp_json_set_flag(row, "applied", patch.is_applied[i]);
        zp_json_set_text(row, "not_patched_because",
                         patch.is_applied[i] ? NULL : patch.refusals.items[i]);
    }
    zp_strings gaps = zp_advice_gaps(report->mine);
    json_object *texts = zp_json_set_array(root, "more_advice");
    for (size_t i = 0; i < gaps.count; i++)
        json_object_array_add(texts, zp_json_text(gaps.items[i]));
    zp_strings_free(&gaps);
    if (report->options->view == ZP_VIEW_PATCH) describe_diff(&patch, root);
    zp_patch_free(&patch);
    zp_advice_list_free(&list);
}

const zp_section zp_section_advice = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(ADVICE), print,
                                      ZP_IN_VIEW(ADVICE) | ZP_IN_VIEW(PATCH), describe};

/* Advice: what to change, and what that saves. The summary ends with the best few. */
#include <stdlib.h>

#include "analysis/advice/advice.h"
#include "analysis/calls/lines.h"
#include "analysis/source/names.h"
#include "output/figures.h"
#include "report/section.h"

static void print(const zp_report *report, zp_page *page) {
    zp_advice_list list = zp_advise(report->mine);
    if (list.count) zp_page_heading(page, "Advice", ", best first");
    for (size_t i = 0; i < list.count; i++) {
        const zp_advice *advice = &list.items[i];
        const ecoprof_frame *frame = &report->profile->frames.items[advice->place];
        char *place = zp_place(report->profile, frame->function, frame->file, frame->line);
        zp_page_paragraph(page, ZP_INK_PLAIN, place, "  %s Saves %s and %s of CPU.", advice->text,
                          zp_counted(advice->saves.allocs, "allocation").text,
                          zp_duration(advice->saves.cpu_ns).text);
        free(place);
    }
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
    zp_json_set_flag(row, "patched", false);
    json_object *saves = zp_json_set_object(row, "saves");
    zp_json_set_number(saves, "allocs", advice->saves.allocs);
    zp_json_set_number(saves, "bytes", advice->saves.bytes);
    zp_json_set_number(saves, "cpu_us", advice->saves.cpu_ns / 1000);
    if (advice->held_bytes) zp_json_set_number(saves, "held_bytes", advice->held_bytes);
    if (advice->wait_ns) zp_json_set_number(saves, "wait_us", advice->wait_ns / 1000);
    free(code);
}

static void describe(const zp_report *report, json_object *root) {
    zp_advice_list list = zp_advise(report->mine);
    json_object *rows = zp_json_set_array(root, "advice");
    for (size_t i = 0; i < list.count; i++)
        describe_one(report->profile, &list.items[i], zp_json_add_row(rows));
    zp_advice_list_free(&list);
}

const zp_section zp_section_advice = {ZP_IN_VIEW(ADVICE), print, ZP_IN_VIEW(ADVICE), describe};

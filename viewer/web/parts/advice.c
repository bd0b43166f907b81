/* The advice, in the words of the text report. */
#include "analysis/calls/lines.h"
#include "report/advice_words.h"
#include "web/parts/parts.h"

bool zp_part_advice(const zp_part_request *request, zp_part *part) {
    const zp_selection *mine = zp_site_selection(request->site, request->at[ZP_AXIS_PROFILE], true);
    zp_advice_list list = zp_advise(mine);
    json_object *pieces = zp_json_set_array(part->json, "pieces");
    for (size_t i = 0; i < list.count; i++) {
        const zp_advice *advice = &list.items[i];
        const ecoprof_frame *frame = &request->profile->frames.items[advice->place];
        json_object *piece = zp_json_add_row(pieces);
        char *saving = zp_advice_saving(&list, advice);
        zp_json_set_text(piece, "kind", zp_advice_kind_name(advice->kind));
        zp_json_set_place(piece, request->profile, frame->file, frame->line);
        zp_json_set_number(piece, "clause", zp_clause_key(request->profile, frame));
        zp_json_set_text(piece, "text", advice->text);
        zp_json_set_text(piece, "saving", saving);
        zp_json_set_text(piece, "grounds", zp_advice_grounds(advice));
        zp_json_set_flag(piece, "isProven", advice->fix.kind != ZP_FIX_NONE);
        free(saving);
    }
    zp_strings gaps = zp_advice_gaps(mine);
    json_object *texts = zp_json_set_array(part->json, "gaps");
    for (size_t i = 0; i < gaps.count; i++) zp_part_push_text(texts, gaps.items[i]);
    zp_json_set_text(part->json, "whyNone", ZP_NO_ADVICE);
    zp_strings_free(&gaps);
    zp_advice_list_free(&list);
    return true;
}

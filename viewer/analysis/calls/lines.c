/* Groups stacks by the source line, or the part of one, that their cost is charged to. */
#include "analysis/calls/lines.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/calls/tree.h"
#include "analysis/source/clause.h"
#include "analysis/source/names.h"
#include "containers/strings.h"

zp_groups zp_group_by_line(const zp_selection *selection) {
    return zp_group_by_frame(selection, zp_selection_alike(selection, ZP_TREE_BY_LINE),
                             selection->profile->frames.count);
}

zp_groups zp_group_by_place(const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    const ecoprof_id *alike = zp_selection_alike(selection, ZP_TREE_BY_LINE);
    ecoprof_id *places = zp_allocate(profile->frames.count, sizeof *places);
    zp_map firsts = {0};
    for (ecoprof_id id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        uint32_t *first = zp_map_at(&firsts, zp_key_pair(frame->file, frame->line));
        if (!*first) *first = id;
        places[id] = frame->file && frame->line ? *first : alike[id];
    }
    zp_groups groups = zp_group_by_frame(selection, places, profile->frames.count);
    zp_map_free(&firsts);
    free(places);
    return groups;
}

/* For each frame, the first on its line, or 0 if it is alone there and so needs no clause. */
static ecoprof_id *find_shared_lines(const ecoprof *profile) {
    ecoprof_id *lines = zp_allocate(profile->frames.count, sizeof *lines);
    zp_map firsts = {0};
    for (ecoprof_id id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        uint32_t *first = zp_map_at(&firsts, zp_key_pair(frame->file, frame->line));
        if (*first)
            lines[id] = lines[*first] = *first;
        else
            *first = id;
    }
    zp_map_free(&firsts);
    return lines;
}

ecoprof_id *zp_clauses_of_frames(const zp_selection *selection) {
    const ecoprof *profile = selection->profile;
    ecoprof_id *alike = zp_allocate(profile->frames.count, sizeof *alike);
    memcpy(alike, zp_selection_alike(selection, ZP_TREE_BY_LINE),
           profile->frames.count * sizeof *alike);
    ecoprof_id *lines = find_shared_lines(profile);
    zp_map clauses = {0};
    for (ecoprof_id id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        const char *text =
            lines[id] ? ecoprof_find_source(profile, frame->file, frame->line) : NULL;
        if (!text) continue;
        zp_clause clause = zp_clause_at(text, frame->column);
        uint32_t extent = clause.start * ECOPROF_MAX_STRING_BYTES + clause.length;
        uint32_t *first = zp_map_at(&clauses, zp_key_pair(lines[id], extent));
        alike[id] = *first = *first ? *first : id;
    }
    free(lines);
    zp_map_free(&clauses);
    return alike;
}

zp_groups zp_group_by_clause(const zp_selection *selection) {
    ecoprof_id *clauses = zp_clauses_of_frames(selection);
    zp_groups groups = zp_group_by_frame(selection, clauses, selection->profile->frames.count);
    free(clauses);
    return groups;
}

static bool is_only(const char *text, const char *code) {
    zp_clause whole = zp_clause_at(text, 0);
    return whole.length == strlen(code) && zp_starts_with(text + whole.start, code);
}

bool zp_frame_is_entry(const ecoprof *profile, const ecoprof_frame *frame) {
    const uint32_t most_heading_lines = 4;
    const ecoprof_function *function = &profile->functions.items[frame->function];
    if (frame->file != function->file || frame->line - function->line > most_heading_lines)
        return false;
    for (uint32_t line = function->line; line <= frame->line; line++) {
        const char *text = ecoprof_find_source(profile, frame->file, line);
        /* A lambda shares its line with its caller, and initializers are code of their own. */
        if (!text || strstr(text, "](") || strstr(text, " : ") || strchr(text, ';')) return false;
        const char *brace = strchr(text, '{');
        if (brace) return line == frame->line && is_only(brace, "{");
    }
    return false;
}

static bool is_return(const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    const char *text = ecoprof_find_source(profile, frame->file, frame->line);
    const char *first = ecoprof_find_source(profile, function->file, function->line);
    return text && first && strspn(text, " \t") <= strspn(first, " \t") && is_only(text, "}");
}

void zp_join_returns_to_entries(const zp_selection *selection, const ecoprof_id *clauses,
                                zp_groups *groups) {
    const ecoprof *profile = selection->profile;
    const ecoprof_frame *frames = profile->frames.items;
    ecoprof_id *entries = zp_allocate(profile->functions.count, sizeof *entries);
    ecoprof_id *joined = zp_allocate(profile->frames.count, sizeof *joined);
    for (ecoprof_id id = 1; id < profile->frames.count; id++)
        if (clauses[id] && zp_frame_is_entry(profile, &frames[id]))
            entries[frames[id].function] = clauses[id];
    bool has_any = false;
    for (ecoprof_id id = 1; id < profile->frames.count; id++) {
        if (!entries[frames[id].function] || !is_return(profile, &frames[id])) continue;
        joined[id] = entries[frames[id].function];
        has_any = true;
    }
    for (ecoprof_id stack = 1; has_any && stack < profile->stacks.count; stack++) {
        ecoprof_id entry = joined[profile->stacks.items[stack].frame];
        if (entry && selection->shown[stack] == stack) groups->of_stack[stack] = entry;
    }
    free(entries);
    free(joined);
}

char *zp_frame_clause(const ecoprof *profile, const ecoprof_frame *frame) {
    const char *text = ecoprof_find_source(profile, frame->file, frame->line);
    if (!text) return NULL;
    zp_clause clause = zp_clause_at(text, frame->column);
    if (clause.length == 0) return NULL;
    return zp_format("%.*s%s", (int)clause.length, text + clause.start,
                     clause.is_loop_variable ? " ...)" : "");
}

char *zp_frame_code(const ecoprof *profile, const ecoprof_frame *frame) {
    char *clause = zp_frame_clause(profile, frame);
    if (clause && strcmp(clause, "}") != 0) return clause;
    char *name = zp_name_shorten(zp_function_name(profile, frame->function, false), 0);
    const char *preface = clause                        ? "} closing a block of"
                          : frame->line || !frame->file ? "in"
                                                        : "elsewhere in";
    char *text = zp_format("%s %s", preface, name);
    free(name);
    free(clause);
    return text;
}

uint32_t zp_clause_key(const ecoprof *profile, const ecoprof_frame *frame) {
    uint64_t name = zp_hash_text(zp_function_name(profile, frame->function, true));
    return (uint32_t)((name + frame->column) % UINT32_MAX) + 1;
}

char *zp_place(const ecoprof *profile, ecoprof_id function, ecoprof_string file, uint32_t line) {
    if (file && line) return zp_format("%s:%u", zp_base_name(ecoprof_text(profile, file)), line);
    if (!file) file = profile->modules.items[profile->functions.items[function].module].path;
    return zp_format("%s", zp_base_name(ecoprof_text(profile, file)));
}

char *zp_frame_label(const ecoprof *profile, const ecoprof_frame *frame) {
    return frame->file ? zp_place(profile, frame->function, frame->file, frame->line)
                       : zp_name_shorten(zp_function_name(profile, frame->function, false), 0);
}

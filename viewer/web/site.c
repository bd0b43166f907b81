/* From a part's name to the function that makes it, and the analysis that several parts share. */
#include "web/site.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "heap/graph.h"
#include "web/parts/parts.h"

typedef struct {
    const char *name;
    unsigned axes;
    bool (*fill)(const zp_part_request *request, zp_part *part);
} part_kind;

#define KIND(kind, axes) {#kind, axes, zp_part_##kind},
static const part_kind kinds[] = {ZP_PARTS(KIND)};

zp_site *zp_site_create(zp_site_content content) {
    zp_site *site = zp_allocate(1, sizeof *site);
    *site = (zp_site){.content = content,
                      .scopes = zp_allocate(content.profile_count, sizeof *site->scopes)};
    return site;
}

void zp_site_free(zp_site *site) {
    if (!site) return;
    for (size_t i = 0; i < site->content.profile_count; i++)
        for (zp_scope *scope = site->scopes[i]; scope < site->scopes[i] + 2; scope++) {
            zp_selection_free(&scope->selection);
            zp_ordered_tree_free(&scope->ordered);
        }
    for (size_t i = 0; i < site->snapshots.count; i++)
        zp_snapshot_sums_free(site->snapshots.items[i]);
    free(site->snapshots.items);
    zp_comparison_free(&site->comparison);
    free(site->scopes);
    free(site);
}

const zp_selection *zp_site_selection(zp_site *site, size_t profile, bool mine) {
    zp_selection *selection = &site->scopes[profile][mine].selection;
    if (selection->profile) return selection;
    zp_filters filters = site->content.filters;
    filters.mine = filters.past_wrappers = mine;
    *selection = zp_select(site->content.profiles[profile].profile, filters);
    selection->dropped |= ZP_STACK_OVERHEAD; /* as in the text reports */
    return selection;
}

const zp_scope *zp_request_scope(const zp_part_request *request) {
    size_t profile = request->at[ZP_AXIS_PROFILE], mine = request->at[ZP_AXIS_MINE];
    zp_scope *scope = &request->site->scopes[profile][mine];
    if (!scope->ordered.positions)
        scope->ordered = zp_ordered_tree_build(zp_site_selection(request->site, profile, mine));
    return scope;
}

/* The earlier axes of `request` are set. */
static size_t axis_length(const zp_part_request *request, zp_axis axis) {
    const zp_site_content *content = &request->site->content;
    switch (axis) {
    case ZP_AXIS_MINE:
        return 2;
    case ZP_AXIS_METRIC:
        return ZP_METRIC_COUNT;
    case ZP_AXIS_SNAPSHOT:
        return zp_snapshot_count(content->profiles[request->at[ZP_AXIS_PROFILE]].profile);
    case ZP_AXIS_BASE_SNAPSHOT:
        return zp_snapshot_count(content->profiles[request->at[ZP_AXIS_BASE]].profile);
    default:
        return content->profile_count;
    }
}

static bool make(const part_kind *kind, zp_part_request request, zp_buffer *bytes) {
    request.profile = request.site->content.profiles[request.at[ZP_AXIS_PROFILE]].profile;
    request.selection =
        zp_site_selection(request.site, request.at[ZP_AXIS_PROFILE], request.at[ZP_AXIS_MINE]);
    zp_part part = zp_part_create();
    bool exists = kind->fill(&request, &part);
    *bytes = zp_part_finish(&part);
    if (!exists) free(bytes->items);
    return exists;
}

static bool parse_place(const part_kind *kind, const char *text, zp_part_request *request) {
    for (zp_axis axis = 0; axis < ZP_AXIS_COUNT; axis++) {
        if (!(kind->axes & 1u << axis)) continue;
        if (text[0] != '-' || !isdigit((unsigned char)text[1])) return false;
        char *end;
        request->at[axis] = strtoul(text + 1, &end, 10);
        if (request->at[axis] >= axis_length(request, axis)) return false;
        text = end;
    }
    return *text == '\0';
}

bool zp_site_part(zp_site *site, const char *name, zp_buffer *bytes) {
    for (const part_kind *kind = kinds; kind < kinds + ZP_COUNT_OF(kinds); kind++) {
        zp_part_request request = {.site = site};
        size_t length = strlen(kind->name);
        if (strncmp(name, kind->name, length) == 0 && parse_place(kind, name + length, &request))
            return make(kind, request, bytes);
    }
    return false;
}

typedef struct {
    const part_kind *kind;
    zp_part_visitor *visit;
    void *context;
} tour;

static void visit_from(const tour *walk, zp_part_request request, zp_axis axis, const char *name) {
    while (axis < ZP_AXIS_COUNT && !(walk->kind->axes & 1u << axis)) axis++;
    if (axis == ZP_AXIS_COUNT) {
        zp_buffer bytes;
        if (!make(walk->kind, request, &bytes)) return;
        walk->visit(walk->context, name, &bytes);
        free(bytes.items);
        return;
    }
    for (; request.at[axis] < axis_length(&request, axis); request.at[axis]++) {
        char *longer = zp_format("%s-%zu", name, request.at[axis]);
        visit_from(walk, request, axis + 1, longer);
        free(longer);
    }
}

void zp_site_each_part(zp_site *site, zp_part_visitor *visit, void *context) {
    for (const part_kind *kind = kinds; kind < kinds + ZP_COUNT_OF(kinds); kind++)
        visit_from(&(tour){kind, visit, context}, (zp_part_request){.site = site}, 0, kind->name);
}

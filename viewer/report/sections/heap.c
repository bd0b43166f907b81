/* A heap snapshot for people: what is leaked, what there is, who holds it, and what grew. */
#include <stdlib.h>

#include "analysis/heap/collections.h"
#include "analysis/heap/paths.h"
#include "analysis/heap/roots.h"
#include "analysis/heap/sums.h"
#include "output/figures.h"
#include "report/heap_choice.h"
#include "report/heap_json.h"
#include "report/paths.h"
#include "report/section.h"

#define ROWS 3

typedef struct {
    const zp_report *report;
    zp_page *page;
    zp_heap_view view;
    zp_tree tree; /* of the user's own frames */
    size_t rows;
    bool is_whole;
} printer;

static void add_count(zp_grid *grid, int64_t count) {
    zp_grid_text(grid, count ? zp_count(count).text : "-");
}

static void add_bytes(zp_grid *grid, int64_t bytes) {
    zp_grid_text(grid, bytes ? zp_bytes(bytes).text : "-");
}

static void add_name(const printer *self, zp_grid *grid, const char *name) {
    zp_grid_take(grid, self->is_whole ? zp_format("%s", name) : zp_name_shorten(name, 2));
}

static char *stack_text(const printer *self, ecoprof_id stack) {
    uint32_t node = self->tree.groups.of_stack[stack];
    zp_names names =
        zp_path_names(&self->tree, (zp_ranking){&node, 1}, &self->report->options->filters);
    char *text = zp_path_text(&self->tree, node, &names);
    zp_names_free(&names);
    return text;
}

static char *snapshot_name(const printer *self, const ecoprof_snapshot *snapshot) {
    const char *title = ecoprof_text(self->view.profile, snapshot->title);
    if (snapshot == &self->view.profile->peak_snapshot)
        return zp_format("near the peak (after %s)", zp_duration((int64_t)snapshot->time_ns).text);
    if (snapshot->is_at_exit) return zp_format("snapshot %u (at exit)", snapshot->uid);
    return zp_format("snapshot %u (%s%safter %s)", snapshot->uid, title, title[0] ? ", " : "",
                     zp_duration((int64_t)snapshot->time_ns).text);
}

static void print_totals(const printer *self) {
    static const char *const states[ECOPROF_STATE_COUNT] = {
        [ECOPROF_REACHABLE] = "reachable",
        [ECOPROF_RUNTIME] = "kept by libc and the runtime for themselves",
        [ECOPROF_LEAKED] = "leaked",
        [ECOPROF_LEAKED_INDIRECTLY] = "leaked through another leak",
        [ECOPROF_SUPPRESSED] = "leaked, and suppressed",
    };
    static const zp_column columns[] = {
        {"blocks", ZP_COLUMN_FIGURE}, {"bytes", ZP_COLUMN_FIGURE}, {"", ZP_COLUMN_TEXT}, {0}};
    zp_heap_amount amounts[ECOPROF_STATE_COUNT], all = {0};
    zp_heap_sum_states(&self->view, amounts);
    for (int state = 0; state < ECOPROF_STATE_COUNT; state++)
        all =
            (zp_heap_amount){all.blocks + amounts[state].blocks, all.bytes + amounts[state].bytes};
    char *name = snapshot_name(self, self->view.snapshot);
    zp_page_heading(self->page, "Heap", ", %s: %s in %s%s", name, zp_bytes(all.bytes).text,
                    zp_counted(all.blocks, "block").text,
                    amounts[ECOPROF_LEAKED].blocks || amounts[ECOPROF_LEAKED_INDIRECTLY].blocks
                        ? ""
                        : ", no leaks");
    free(name);
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    for (int state = 0; state < ECOPROF_STATE_COUNT; state++) {
        if (!amounts[state].blocks) continue;
        add_count(grid, amounts[state].blocks);
        add_bytes(grid, amounts[state].bytes);
        zp_grid_text(grid, states[state]);
    }
}

static void print_leaks(const printer *self) {
    static const zp_column columns[] = {
        {"blocks", ZP_COLUMN_FIGURE},     {"direct", ZP_COLUMN_FIGURE},
        {"indirect", ZP_COLUMN_FIGURE},   {"type", ZP_COLUMN_TEXT},
        {"allocated at", ZP_COLUMN_NAME}, {0}};
    zp_leak_sites sites = zp_heap_sum_leaks(&self->view, &self->tree.groups);
    if (sites.count > 0)
        zp_page_heading(self->page, "Leaks", ", from %s; the indirect ones go with the direct",
                        zp_counted((int64_t)sites.count, "place").text);
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    for (size_t i = 0; i < sites.count && i < self->rows; i++) {
        const zp_leak_site *site = &sites.items[i];
        add_count(grid, site->direct.blocks + site->indirect.blocks);
        add_bytes(grid, site->direct.bytes);
        add_bytes(grid, site->indirect.bytes);
        bool is_typed = self->view.graph->origins.items[site->origin].type;
        zp_grid_take(grid,
                     is_typed ? zp_origin_name(&self->view, site->origin, self->is_whole) : NULL);
        zp_grid_take(grid, stack_text(self, site->stack));
    }
    free(sites.items);
}

static void print_types(const printer *self, const zp_heap_sums *types) {
    static const zp_column columns[] = {{"blocks", ZP_COLUMN_FIGURE},
                                        {"bytes", ZP_COLUMN_FIGURE},
                                        {"retained", ZP_COLUMN_FIGURE},
                                        {"type", ZP_COLUMN_TEXT},
                                        {0}};
    zp_page_heading(self->page, "Live by type", "%s", "");
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    for (size_t i = 0; i < types->count && i < self->rows; i++) {
        add_count(grid, types->items[i].amount.blocks);
        add_bytes(grid, types->items[i].amount.bytes);
        add_bytes(grid, types->items[i].retained_bytes);
        add_name(self, grid, types->items[i].name);
    }
}

static void print_roots(printer *self) {
    static const zp_column columns[] = {
        {"retained", ZP_COLUMN_FIGURE}, {"root", ZP_COLUMN_NAME}, {"type", ZP_COLUMN_TEXT}, {0}};
    zp_root_sets top = zp_heap_rank_roots(&self->view, self->rows);
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    for (size_t rank = 0; rank < top.count; rank++) {
        const zp_root_set *set = &top.items[rank];
        const char *type =
            ecoprof_text(self->view.profile, zp_origin_of(self->view.graph, set->node)->type);
        add_bytes(grid, set->retained_bytes);
        zp_grid_take(grid, zp_root_set_name(&self->view, set, self->is_whole));
        add_name(self, grid, set->count > 1 ? "(shared)" : type);
    }
    if (top.count > 0) zp_page_blank(self->page);
    free(top.items);
}

static void print_holders(printer *self) {
    static const zp_column columns[] = {
        {"retained", ZP_COLUMN_FIGURE}, {"size", ZP_COLUMN_FIGURE}, {"block", ZP_COLUMN_NAME}, {0}};
    zp_ranking top = zp_heap_rank(&self->view, ZP_RANK_HOLDERS, self->rows);
    if (top.count > 0) {
        zp_page_heading(self->page, "Holders",
                        ": what each keeps alive, alone or with the roots that share it");
        print_roots(self);
    }
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    for (size_t i = 0; i < top.count; i++) {
        ecoprof_node_id id = top.ids[i];
        add_bytes(grid, (int64_t)self->view.heap->retained_bytes[id]);
        add_bytes(grid, (int64_t)self->view.graph->nodes.items[id].size_bytes);
        zp_grid_take(grid, zp_heap_path_text(&self->view, id, self->is_whole));
        char *stack = stack_text(self, zp_origin_of(self->view.graph, id)->stack);
        zp_grid_text(grid, NULL);
        zp_grid_text(grid, NULL);
        zp_grid_take(grid, zp_format("  allocated at %s", stack));
        free(stack);
    }
    free(top.ids);
}

static void print_collections(printer *self) {
    static const zp_column columns[] = {
        {"elements", ZP_COLUMN_FIGURE}, {"room for", ZP_COLUMN_FIGURE},
        {"retained", ZP_COLUMN_FIGURE}, {"kind", ZP_COLUMN_TEXT},
        {"held by", ZP_COLUMN_NAME},    {0}};
    zp_collections found = zp_heap_collections(&self->view, self->rows);
    if (found.count == 0) return;
    zp_page_heading(self->page, "Lists and maps", "%s", "");
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    for (size_t rank = 0; rank < found.count; rank++) {
        const zp_collection *one = &found.items[rank];
        zp_grid_text(grid, one->elements == ZP_UNKNOWN_LENGTH ? "?" : zp_count(one->elements).text);
        zp_grid_text(grid, one->capacity > one->elements ? zp_count(one->capacity).text : NULL);
        add_bytes(grid, one->retained_bytes);
        zp_grid_text(grid, one->kind);
        zp_grid_take(grid, zp_heap_path_text(&self->view, one->node, self->is_whole));
    }
    free(found.items);
}

static void print_depth(printer *self) {
    zp_heap_depth depth = zp_heap_measure_depth(&self->view);
    if (depth.deepest == ECOPROF_NO_NODE) return;
    char *path = zp_heap_path_text(&self->view, depth.deepest, self->is_whole);
    zp_page_heading(self->page, "Depth", ": up to %s from a root%s %s of nesting: %s",
                    zp_counted((int64_t)depth.blocks, "block").text,
                    depth.deepest_blocks == depth.blocks ? ", and" : ". A shorter path has",
                    zp_counted((int64_t)depth.levels, "level").text, path);
    free(path);
}

static void add_change(zp_grid *grid, int64_t change, zp_figure magnitude) {
    zp_grid_take(grid, zp_format("%s%s", change > 0 ? "+" : change < 0 ? "-" : "", magnitude.text));
}

/* The most that grew, and if there is room the most that shrank. */
static void print_changes(const printer *self, const zp_heap_sums *changes, const char *title) {
    const zp_column columns[] = {
        {"blocks", ZP_COLUMN_FIGURE}, {"bytes", ZP_COLUMN_FIGURE}, {title, ZP_COLUMN_TEXT}, {0}};
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    size_t grown = 0;
    for (size_t i = 0; i < changes->count; i++) {
        zp_heap_amount amount = changes->items[i].amount;
        if (amount.bytes > 0 ? ++grown > self->rows : changes->count - i + grown > self->rows)
            continue;
        add_change(grid, amount.blocks, zp_count(llabs(amount.blocks)));
        add_change(grid, amount.bytes, zp_bytes(llabs(amount.bytes)));
        add_name(self, grid, changes->items[i].name);
    }
}

static void print_growth(printer *self, const zp_heap_sums *types) {
    zp_heap_change change;
    if (!zp_report_heap_change(self->report, &self->view, types, &change)) return;
    char *name = snapshot_name(self, change.since);
    zp_page_heading(self->page, "Growth", " since %s: %s%s", name,
                    change.total.bytes < 0 ? "-" : "+", zp_bytes(llabs(change.total.bytes)).text);
    free(name);
    print_changes(self, &change.by_type, "by type");
    print_changes(self, &change.by_holder, "by holder");
    zp_heap_sums_free(&change.by_type);
    zp_heap_sums_free(&change.by_holder);
}

static void print_snapshots(const printer *self) {
    static const zp_column columns[] = {{"--snapshot", ZP_COLUMN_FIGURE},
                                        {"after", ZP_COLUMN_FIGURE},
                                        {"paused", ZP_COLUMN_FIGURE},
                                        {"blocks", ZP_COLUMN_FIGURE},
                                        {"bytes", ZP_COLUMN_FIGURE},
                                        {"title", ZP_COLUMN_TEXT},
                                        {0}};
    const ecoprof *profile = self->view.profile;
    size_t count = profile->snapshots.count;
    if (count < 2) return;
    zp_page_heading(self->page, "Snapshots", ": %zu", count);
    zp_grid *grid = zp_page_grid(self->page, columns, ROWS);
    for (size_t i = count > self->rows ? count - self->rows : 0; i < count; i++) {
        const ecoprof_snapshot *snapshot = &profile->snapshots.items[i];
        zp_heap_amount all = zp_snapshot_total(snapshot);
        zp_grid_take(grid, zp_format("%u", snapshot->uid));
        zp_grid_text(grid, zp_duration((int64_t)snapshot->time_ns).text);
        zp_grid_text(grid, zp_duration((int64_t)snapshot->pause_ns).text);
        add_count(grid, all.blocks);
        add_bytes(grid, all.bytes);
        zp_grid_text(grid, ecoprof_text(profile, snapshot->title));
    }
}

/* `is_brief` leaves out the shapes. */
static void print_contents(printer *self, const zp_heap_sums *types, bool is_brief) {
    if (types->count == 0) return;
    print_types(self, types);
    print_holders(self);
    if (is_brief) return;
    print_collections(self);
    print_depth(self);
}

static void print_contents_at_peak(const printer *at_exit) {
    printer self = *at_exit;
    self.view = zp_heap_view_open(self.report->selection, ECOPROF_PEAK_SNAPSHOT);
    self.view.omits_runtime = self.view.omits_leaks = true;
    zp_heap_amount all = zp_snapshot_total(self.view.snapshot);
    zp_page_heading(self.page, "Near the peak",
                    ", after %s: %s in %s. The types and holders below are from then; for those at "
                    "exit, add --snapshot exit",
                    zp_duration((int64_t)self.view.snapshot->time_ns).text,
                    zp_bytes(all.bytes).text, zp_counted(all.blocks, "block").text);
    zp_heap_sums types = zp_heap_sum_types(&self.view);
    print_contents(&self, &types, false);
    zp_heap_sums_free(&types);
    zp_heap_view_close(&self.view);
}

static void print_in_depth(printer *self) {
    print_totals(self);
    self->tree = zp_tree_build(self->report->mine, ZP_TREE_BY_LINE);
    print_leaks(self);
    zp_heap_sums types = zp_heap_sum_types(&self->view);
    bool is_growth_only = self->report->options->is_growth_only;
    bool is_first = self->view.snapshot == self->view.profile->snapshots.items;
    bool shows_peak = self->view.snapshot->is_at_exit && !self->report->options->snapshot &&
                      !is_growth_only && zp_snapshot_prefers_peak(self->view.profile);
    if (!shows_peak && (!is_growth_only || is_first)) print_contents(self, &types, is_growth_only);
    print_growth(self, &types);
    if (shows_peak) print_contents_at_peak(self);
    if (!is_growth_only) print_snapshots(self);
    zp_heap_sums_free(&types);
    zp_tree_free(&self->tree);
}

/* One line, which needs no dominators. */
static void print_briefly(const printer *self) {
    static const char command[] = "zprof view --heap";
    zp_heap_amount amounts[ECOPROF_STATE_COUNT];
    zp_heap_sum_states(&self->view, amounts);
    zp_heap_amount direct = amounts[ECOPROF_LEAKED], indirect = amounts[ECOPROF_LEAKED_INDIRECTLY];
    zp_page_paragraph(self->page, ZP_INK_HEADING,
                      self->view.snapshot->is_at_exit ? "Leaked"
                      : !self->view.snapshot->uid     ? "Leaked near the peak"
                                                      : "Leaked at the snapshot",
                      ": %s in %s; %s reachable. For who holds it: %s",
                      zp_bytes(direct.bytes + indirect.bytes).text,
                      zp_counted(direct.blocks + indirect.blocks, "block").text,
                      zp_bytes(amounts[ECOPROF_REACHABLE].bytes).text, command);
    zp_page_link_ending(self->page, command, (zp_destination){.view = "heap"});
}

static void print(const zp_report *report, zp_page *page) {
    printer self = {report, page, .rows = zp_report_rows(report, ROWS),
                    .is_whole = report->options->filters.full_names};
    if (!zp_report_heap_open(report, &self.view)) return;
    self.view.omits_runtime = self.view.omits_leaks = true;
    if (report->options->view == ZP_VIEW_HEAP)
        print_in_depth(&self);
    else
        print_briefly(&self);
    zp_heap_view_close(&self.view);
}

const zp_section zp_section_heap = {ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(HEAP), print,
                                    ZP_IN_SUMMARY_AND_TEXT | ZP_IN_VIEW(HEAP), zp_heap_describe};

/* The verbs that walk a snapshot's graph. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/heap/paths.h"
#include "console/verbs.h"
#include "output/figures.h"
#include "report/paths.h"

#define USUAL_ROWS 20

static ecoprof_node node_of(const zp_console *console, ecoprof_node_id id) {
    ecoprof_node node = {0};
    ecoprof_heap_node(console->heap.heap, id, &node);
    return node;
}

static char *name_of(const zp_console *console, ecoprof_node_id id) {
    return zp_origin_name(&console->heap, console->heap.graph->nodes.items[id].origin, false);
}

static bool parse_number(const char *word, int base, uint64_t *number) {
    char *end;
    *number = strtoull(word, &end, base);
    return *word >= '0' && *word <= '9' && !*end;
}

static bool choose_node(zp_console *console, const char *word, ecoprof_node_id *id,
                        ecoprof_error *error) {
    if (!zp_console_open_heap(console, error)) return false;
    *id = console->node;
    if (!word) return true;
    bool is_address = strncmp(word, "0x", 2) == 0;
    uint64_t number;
    bool is_number = parse_number(word, is_address ? 16 : 10, &number);
    if (is_address) number = ecoprof_heap_find(console->heap.heap, number);
    *id = (ecoprof_node_id)number;
    return (is_number && number < ecoprof_heap_node_count(console->heap.heap)) ||
           ecoprof_fail(error, "snapshot %u has no node '%s'; `largest` and `children` list ids",
                        console->uid, word);
}

static bool choose_rows(const char *word, size_t *rows, ecoprof_error *error) {
    uint64_t number = USUAL_ROWS;
    if (word && (!parse_number(word, 10, &number) || !number))
        return ecoprof_fail(error, "'%s' is not a number of rows; give one from 1", word);
    *rows = number;
    return true;
}

static void print_page(zp_page *page) {
    zp_page_print(page, stdout);
    zp_page_free(page);
}

static zp_grid *add_table(zp_page *page, const char *last_title, zp_column_kind last_kind) {
    const zp_column columns[] = {{"id", ZP_COLUMN_FIGURE},   {"retained", ZP_COLUMN_FIGURE},
                                 {"size", ZP_COLUMN_FIGURE}, {"node", ZP_COLUMN_TEXT},
                                 {last_title, last_kind},    {0}};
    return zp_page_grid(page, columns, 1);
}

/* All but the row's last cell. */
static void add_node(const zp_console *console, zp_grid *grid, ecoprof_node_id id) {
    ecoprof_node node = node_of(console, id);
    zp_grid_take(grid, zp_format("%u", id));
    zp_grid_text(grid, zp_bytes((int64_t)node.retained_bytes).text);
    zp_grid_text(grid,
                 node.kind == ECOPROF_NODE_BLOCK ? zp_bytes((int64_t)node.size_bytes).text : "-");
    zp_grid_take(grid, name_of(console, id));
}

static void describe_block(zp_console *console, const ecoprof_node *node, zp_page *page) {
    static const char *const states[ECOPROF_STATE_COUNT] = {
        "reachable", "kept by the runtime", "leaked", "leaked through another leak", "suppressed"};
    zp_page_paragraph(page, ZP_INK_FAINT, "  block:", " %s at 0x%" PRIx64 ", %s",
                      zp_bytes((int64_t)node->size_bytes).text, node->address, states[node->state]);
    char *text = zp_heap_path_text(&console->heap, node->id, false);
    zp_page_paragraph(page, ZP_INK_FAINT, "  held by:", " %s", text);
    free(text);
    zp_tree tree = zp_tree_build(&console->selection, ZP_TREE_BY_LINE);
    uint32_t path = tree.groups.of_stack[node->stack];
    zp_names names = zp_path_names(&tree, (zp_ranking){&path, 1}, &console->selection.filters);
    text = zp_path_text(&tree, path, &names);
    zp_page_paragraph(page, ZP_INK_FAINT, "  allocated at:", " %s", text);
    free(text);
    zp_names_free(&names);
    zp_tree_free(&tree);
}

static bool go_to(zp_console *console, ecoprof_node_id id) {
    console->node = id;
    ecoprof_node node = node_of(console, id);
    zp_page page = {.style = zp_style_of(stdout)};
    char *name = name_of(console, id);
    zp_page_paragraph(&page, ZP_INK_HEADING, "node", " %u: %s retains %s, and has %s", id, name,
                      zp_bytes((int64_t)node.retained_bytes).text,
                      zp_counted((int64_t)node.child_count, "pointer").text);
    free(name);
    if (node.kind == ECOPROF_NODE_BLOCK) describe_block(console, &node, &page);
    print_page(&page);
    return true;
}

bool zp_verb_node(zp_console *console, char **words, ecoprof_error *error) {
    ecoprof_node_id id;
    return choose_node(console, words[0], &id, error) && go_to(console, id);
}

bool zp_verb_root(zp_console *console, char **words, ecoprof_error *error) {
    (void)words;
    return zp_console_open_heap(console, error) &&
           go_to(console, ecoprof_heap_root(console->heap.heap));
}

bool zp_verb_dominator(zp_console *console, char **words, ecoprof_error *error) {
    ecoprof_node_id id;
    if (!choose_node(console, words[0], &id, error)) return false;
    if (id == ecoprof_heap_root(console->heap.heap))
        return ecoprof_fail(error, "the root has no dominator; choose another node");
    return go_to(console, node_of(console, id).dominator);
}

bool zp_verb_largest(zp_console *console, char **words, ecoprof_error *error) {
    size_t rows = 0;
    if (!choose_rows(words[0], &rows, error) || !zp_console_open_heap(console, error)) return false;
    zp_ranking top = zp_heap_rank(&console->heap, ZP_RANK_HOLDERS, rows);
    zp_page page = {.style = zp_style_of(stdout)};
    zp_grid *grid = add_table(&page, "held by", ZP_COLUMN_NAME);
    for (size_t i = 0; i < top.count; i++) {
        add_node(console, grid, top.ids[i]);
        zp_grid_take(grid, zp_heap_path_text(&console->heap, top.ids[i], false));
    }
    if (!top.count) puts("no blocks");
    print_page(&page);
    free(top.ids);
    return true;
}

/* Returns the node at the edge's other end. */
static ecoprof_node_id follow(zp_console *console, ecoprof_node_id id, bool is_forward,
                              size_t index, ecoprof_edge *edge) {
    if (is_forward)
        ecoprof_heap_child(console->heap.heap, id, index, edge);
    else
        ecoprof_heap_retainer(console->heap.heap, id, index, edge);
    return is_forward ? edge->to : edge->from;
}

/* Those that retain most come first. */
static bool list_neighbours(zp_console *console, char **words, bool is_forward,
                            ecoprof_error *error) {
    ecoprof_node_id id;
    size_t rows = 0;
    if (!choose_node(console, words[0], &id, error) ||
        !choose_rows(words[0] ? words[1] : NULL, &rows, error))
        return false;
    size_t count = is_forward ? node_of(console, id).child_count
                              : ecoprof_heap_retainer_count(console->heap.heap, id);
    int64_t *scores = zp_allocate(count, sizeof *scores);
    ecoprof_edge edge;
    for (size_t i = 0; i < count; i++)
        scores[i] =
            1 + (int64_t)node_of(console, follow(console, id, is_forward, i, &edge)).retained_bytes;
    zp_ranking top = zp_rank(scores, count, rows);
    zp_page page = {.style = zp_style_of(stdout)};
    zp_grid *grid = add_table(&page, "through", ZP_COLUMN_TEXT);
    for (size_t i = 0; i < top.count; i++) {
        add_node(console, grid, follow(console, id, is_forward, top.ids[i], &edge));
        zp_grid_text(grid, edge.field);
    }
    print_page(&page);
    if (!count) printf("node %u has no %s\n", id, is_forward ? "children" : "retainers");
    if (count > top.count) printf(" and %s more\n", zp_count((int64_t)(count - top.count)).text);
    free(top.ids);
    free(scores);
    return true;
}

bool zp_verb_children(zp_console *console, char **words, ecoprof_error *error) {
    return list_neighbours(console, words, true, error);
}

bool zp_verb_retainers(zp_console *console, char **words, ecoprof_error *error) {
    return list_neighbours(console, words, false, error);
}

/* Advice to take a reference or to move. The compiler has judged each copy; this finds what the
 * needless ones cost: the stacks inside each copy, and those that destroy what it made. */
#include <stdlib.h>
#include <string.h>

#include "analysis/advice/advice.h"
#include "analysis/advice/copy_proofs.h"
#include "analysis/memory/copies.h"
#include "containers/map.h"

/* How far below the user's call a library may make the copy. */
#define DEEPEST_INNER_COPY 16

/* All the frames at one place in the source, whether inlined or not and in whichever instance. */
typedef struct {
    zp_copy_proof proof;
    bool has_inner_copies;
    ecoprof_id place;
    int64_t copies;
    zp_saving copying, destroying;
    uint32_t advice;
} site;

/* A place that destroys what a site has copied, among `objects` of its class. */
typedef struct {
    uint64_t key;
    uint32_t site, objects;
    ecoprof_string symbol;
} destruction;

typedef struct {
    zp_advisor *advisor;
    const ecoprof *profile;
    ZP_ARRAY(site) sites; /* entry 0 is none */
    zp_map site_of_frame, inner_copies;
    ZP_ARRAY(destruction) destructions;
    zp_map destruction_places;
    uint32_t *copying; /* for each stack, the site whose copy it is inside */
} search;

static uint64_t key_of(uint32_t owner, uint32_t line, uint32_t column) {
    const uint32_t parts[] = {owner, line, column};
    return zp_hash_bytes(parts, sizeof parts);
}

static const ecoprof_function *function_at(const ecoprof *profile, ecoprof_id frame) {
    return &profile->functions.items[profile->frames.items[frame].function];
}

static void add_verdict(search *self, zp_map *by_place, const zp_copy_proof *proof) {
    const ecoprof_frame *frame = &self->profile->frames.items[proof->frame];
    uint32_t *id =
        zp_map_at(by_place, key_of(frame->file, frame->line, frame->column) + proof->kind);
    if (!*id) {
        *id = self->sites.count;
        ZP_PUSH(&self->sites, (site){.proof = *proof});
    }
    zp_copy_proof *known = &self->sites.items[*id].proof;
    known->doubts |= proof->doubts;
    known->holds_for_any_caller &= proof->holds_for_any_caller;
    *zp_map_at(&self->site_of_frame, proof->frame) = *id;
}

static void add_detail(search *self, const zp_copy_proof *detail) {
    uint32_t id = zp_map_get(&self->site_of_frame, detail->frame);
    if (!id) return;
    if (detail->kind == ZP_PROOF_INNER_COPY) {
        self->sites.items[id].has_inner_copies = true;
        *zp_map_at(&self->inner_copies, key_of(id, detail->line, detail->column)) = 1;
    } else if (detail->kind == ZP_PROOF_DESTRUCTION) {
        ecoprof_id function = self->profile->frames.items[detail->frame].function;
        uint64_t key = key_of(function, detail->line, detail->column);
        if ((*zp_map_at(&self->destruction_places, key + id))++) return;
        *zp_map_at(&self->destruction_places, key) = 1;
        ZP_PUSH(&self->destructions, (destruction){key, id, detail->number ?: 1, detail->symbol});
    }
}

static void read_sites(search *self) {
    zp_copy_proofs proofs = zp_copy_proofs_read(self->profile);
    zp_map by_place = {0};
    ZP_PUSH(&self->sites, (site){0});
    for (size_t i = 0; i < proofs.count; i++)
        if (proofs.items[i].kind <= ZP_PROOF_MOVE) add_verdict(self, &by_place, &proofs.items[i]);
    for (size_t i = 0; i < proofs.count; i++) add_detail(self, &proofs.items[i]);
    zp_map_free(&by_place);
    free(proofs.items);
}

/* The site of the copy that the stack's last frame makes, or 0. */
static uint32_t site_of_copy(const search *self, ecoprof_id stack) {
    const ecoprof_stack *stacks = self->profile->stacks.items;
    const ecoprof_frame *last = zp_stack_frame(self->profile, stack);
    for (int depth = 0; stack && depth < DEEPEST_INNER_COPY; depth++) {
        uint32_t id = zp_map_get(&self->site_of_frame, stacks[stack].frame);
        if (id && !self->sites.items[id].has_inner_copies) return depth ? 0 : id;
        if (id)
            return zp_map_get(&self->inner_copies, key_of(id, last->line, last->column)) ? id : 0;
        stack = stacks[stack].parent;
    }
    return 0;
}

static void count_copies(search *self) {
    const zp_selection *mine = self->advisor->mine;
    zp_metric_rows rows = zp_selection_rows(mine, ZP_METRIC_CONSTRUCTOR_COPIES);
    for (size_t row = 0; row < rows.row_count; row++) {
        if (!rows.amounts[row] || !zp_selection_keeps(mine, &rows, row)) continue;
        site *found = &self->sites.items[site_of_copy(self, rows.stacks[row])];
        found->copies += rows.amounts[row];
        found->place = self->advisor->clauses.of_stack[rows.stacks[row]];
    }
}

static void find_copying(search *self) {
    zp_copies copies = zp_copies_find(self->advisor->mine, &self->advisor->clauses);
    const uint32_t *inside = copies.inside.of_stack;
    for (ecoprof_id stack = 1; stack < self->profile->stacks.count; stack++) {
        ecoprof_id parent = self->profile->stacks.items[stack].parent;
        if (copies.places.items[inside[stack]].kind != ZP_COPY_KIND_CONSTRUCTOR) continue;
        bool starts = copies.places.items[inside[parent]].kind != ZP_COPY_KIND_CONSTRUCTOR;
        self->copying[stack] = starts ? site_of_copy(self, parent) : self->copying[parent];
        zp_saving_add(&self->sites.items[self->copying[stack]].copying,
                      zp_advisor_cost(self->advisor, stack));
    }
    zp_copies_free(&copies);
}

/* Whether `function` is the destructor `symbol`, or its twin, which differs in one digit. */
static bool is_destructor(const ecoprof *profile, const ecoprof_function *function,
                          ecoprof_string symbol) {
    const char *one = ecoprof_text(profile, function->linkage_name);
    const char *other = ecoprof_text(profile, symbol);
    size_t same = 0;
    while (one[same] && one[same] == other[same]) same++;
    if (!one[same] || !other[same]) return one[same] == other[same];
    return same && one[same - 1] == 'D' && strcmp(one + same + 1, other + same + 1) == 0;
}

typedef void destruction_visitor(search *self, site *owner, ecoprof_id stack, zp_saving part);

static void visit_destroying(search *self, destruction_visitor *visit) {
    const ecoprof *profile = self->profile;
    /* For each stack, the one on its way that enters a destructor from a place that has some. */
    ecoprof_id *entries = zp_allocate(profile->stacks.count, sizeof *entries);
    for (ecoprof_id stack = 1; stack < profile->stacks.count; stack++) {
        ecoprof_id parent = profile->stacks.items[stack].parent;
        const ecoprof_frame *from = zp_stack_frame(profile, parent);
        bool enters = parent && zp_map_get(&self->destruction_places,
                                           key_of(from->function, from->line, from->column));
        ecoprof_id entry = entries[stack] = enters ? stack : entries[parent];
        zp_saving cost = zp_advisor_cost(self->advisor, stack);
        if (!entry || !(cost.allocs || cost.cpu_ns)) continue;
        from = zp_stack_frame(profile, profile->stacks.items[entry].parent);
        uint64_t key = key_of(from->function, from->line, from->column);
        for (size_t i = 0; i < self->destructions.count; i++) {
            destruction what = self->destructions.items[i];
            if (what.key == key &&
                is_destructor(profile, function_at(profile, profile->stacks.items[entry].frame),
                              what.symbol))
                visit(self, &self->sites.items[what.site], stack,
                      (zp_saving){cost.allocs / what.objects, cost.bytes / what.objects,
                                  cost.cpu_ns / what.objects});
        }
    }
    free(entries);
}

static void sum_destroying(search *self, site *owner, ecoprof_id stack, zp_saving part) {
    (void)self, (void)stack;
    zp_saving_add(&owner->destroying, part);
}

static int64_t at_most(int64_t part, int64_t whole, int64_t limit) {
    return whole <= limit ? part : (int64_t)((double)part * (double)limit / (double)whole);
}

/* A move's source is destroyed on paths that did not copy it too. Destroying a copy hardly ever
 * takes more than making it did, so that is the limit. */
static void claim_destroying(search *self, site *owner, ecoprof_id stack, zp_saving part) {
    if (!owner->advice) return;
    zp_saving all = owner->destroying, limit = owner->copying;
    if (owner->proof.kind == ZP_PROOF_MOVE)
        part = (zp_saving){at_most(part.allocs, all.allocs, limit.allocs),
                           at_most(part.bytes, all.allocs, limit.allocs),
                           at_most(part.cpu_ns, all.cpu_ns, limit.cpu_ns)};
    zp_advice_claim(self->advisor, owner->advice, stack, part);
}

/* The function in which the variable is declared. */
static ecoprof_string home_of(const ecoprof *profile, const zp_copy_proof *proof) {
    const ecoprof_function *function = function_at(profile, proof->frame);
    return proof->kind == ZP_PROOF_ARGUMENT ? proof->symbol
                                            : function->linkage_name ?: function->name;
}

static uint64_t variable_key(const search *self, const site *of) {
    return key_of(home_of(self->profile, &of->proof), of->proof.line, of->proof.name);
}

/* A proof counts for more than a likely verdict, and an allocation for more than a copy. */
static double worth_of(const site *of) {
    return (8 * (double)of->copying.allocs + (double)of->copies) * (of->proof.doubts ? 1 : 4);
}

/* A copy that is copied once more can be a reference or be moved from, but not both. In a tie the
 * move wins, since it also serves callers that pass a temporary. */
static void choose_between_kinds(search *self) {
    zp_map variables = {0};
    double *lead_of_move = zp_allocate(self->sites.count, sizeof *lead_of_move);
    for (size_t id = 1; id < self->sites.count; id++) {
        const site *each = &self->sites.items[id];
        uint32_t *first = zp_map_at(&variables, variable_key(self, each));
        if (!*first) *first = id;
        if (each->copies)
            lead_of_move[*first] +=
                each->proof.kind == ZP_PROOF_MOVE ? worth_of(each) : -worth_of(each);
    }
    for (site *each = self->sites.items + 1; each < self->sites.items + self->sites.count; each++) {
        bool move_wins = lead_of_move[zp_map_get(&variables, variable_key(self, each))] >= 0;
        if (move_wins != (each->proof.kind == ZP_PROOF_MOVE)) each->copies = 0;
    }
    free(lead_of_move);
    zp_map_free(&variables);
}

/* An operator[] that adds a key allocates. Then the copy may have been changed after all. */
static void drop_those_that_inserted(search *self) {
    const ecoprof *profile = self->profile;
    bool *is_lookup = zp_allocate(profile->functions.count, sizeof *is_lookup);
    for (ecoprof_id id = 1; id < profile->functions.count; id++)
        is_lookup[id] =
            strstr(ecoprof_text(profile, profile->functions.items[id].name), "operator[]");
    /* Callees come later than their callers, so going back hands each finding up. */
    enum { ALLOCATES = 1, INSERTS = 2 };
    uint8_t *below = zp_allocate(profile->stacks.count, sizeof *below);
    zp_metric_rows rows = zp_metric_rows_in(profile, ZP_METRIC_ALLOCS);
    for (size_t row = 0; row < rows.row_count; row++)
        if (rows.amounts[row]) below[rows.stacks[row]] = ALLOCATES;
    zp_map inserters = {0};
    for (ecoprof_id stack = profile->stacks.count; stack-- > 1;) {
        ecoprof_id id = zp_stack_frame(profile, stack)->function;
        const ecoprof_function *function = &profile->functions.items[id];
        if (below[stack] & INSERTS)
            *zp_map_at(&inserters, function->linkage_name ?: function->name) = 1;
        if (below[stack] && is_lookup[id]) below[stack] |= INSERTS;
        below[profile->stacks.items[stack].parent] |= below[stack];
    }
    for (site *each = self->sites.items + 1; each < self->sites.items + self->sites.count; each++)
        if (each->proof.doubts & ZP_DOUBT_LOOKUP &&
            (!rows.row_count || zp_map_get(&inserters, home_of(profile, &each->proof))))
            each->copies = 0;
    zp_map_free(&inserters);
    free(below);
    free(is_lookup);
}

static void advise(search *self, site *needless) {
    static const zp_fix_kind fixes[] = {[ZP_PROOF_VARIABLE] = ZP_FIX_VARIABLE,
                                        [ZP_PROOF_ARGUMENT] = ZP_FIX_PARAMETER,
                                        [ZP_PROOF_MOVE] = ZP_FIX_MOVE};
    const zp_copy_proof *proof = &needless->proof;
    const ecoprof_frame *frame = &self->profile->frames.items[proof->frame];
    zp_advice advice = {
        .kind = proof->kind == ZP_PROOF_MOVE ? ZP_ADVICE_MOVE : ZP_ADVICE_REFERENCE,
        .place = needless->place,
        .text = zp_copy_proof_advice(self->profile, proof, needless->copies),
        .rests_on_run = proof->doubts & ZP_DOUBT_LOOKUP,
    };
    if (!proof->doubts)
        advice.fix =
            (zp_fix){fixes[proof->kind], frame->file,   frame->line,   frame->column,
                     proof->name,        proof->symbol, proof->number, proof->holds_for_any_caller};
    needless->advice = zp_advice_add(self->advisor, advice);
}

static bool has_copied(const search *self, unsigned with_doubts) {
    for (size_t id = 1; id < self->sites.count; id++) {
        const site *each = &self->sites.items[id];
        if (each->copies > 0 && (each->proof.doubts & with_doubts) == with_doubts) return true;
    }
    return false;
}

static void find_costs(search *self) {
    self->copying = zp_allocate(self->profile->stacks.count, sizeof *self->copying);
    find_copying(self);
    if (has_copied(self, ZP_DOUBT_LOOKUP)) drop_those_that_inserted(self);
    choose_between_kinds(self);
    for (size_t id = 1; id < self->sites.count; id++)
        if (self->sites.items[id].copies > 0) advise(self, &self->sites.items[id]);
    for (ecoprof_id stack = 1; stack < self->profile->stacks.count; stack++) {
        uint32_t advice = self->sites.items[self->copying[stack]].advice;
        if (advice)
            zp_advice_claim(self->advisor, advice, stack, zp_advisor_cost(self->advisor, stack));
    }
    visit_destroying(self, sum_destroying);
    visit_destroying(self, claim_destroying);
    free(self->copying);
}

void zp_find_needless_copies(zp_advisor *advisor) {
    search self = {.advisor = advisor, .profile = advisor->profile};
    read_sites(&self);
    if (self.sites.count > 1) count_copies(&self);
    if (has_copied(&self, 0)) find_costs(&self);
    free(self.sites.items);
    free(self.destructions.items);
    zp_map_free(&self.site_of_frame);
    zp_map_free(&self.inner_copies);
    zp_map_free(&self.destruction_places);
}

/* Finishes the proofs of abi/copy_proofs.h, now that all of the program's files are at hand, and
 * keeps the best for each call that the profile has. docs/format.md describes the table. */
#include "abi/copy_proofs.h"
#include "abi/type_sites.h"
#include "demangle/demangle.h"
#include "writer/base/files.h"
#include "writer/convert/steps.h"
#include "writer/symbols/binary.h"

enum {
    FRAME,
    KIND,
    DOUBTS,
    NAME,
    SYMBOL,
    CALLEE,
    UNSEEN,
    LINE,
    COLUMN,
    NUMBER,
    ANY_CALLER,
    COLUMN_COUNT
};

static const ecoprof_column columns[COLUMN_COUNT] = {
    [FRAME] = {.name = "frame", .kind = ECOPROF_FRAME},
    [KIND] = {.name = "kind", .kind = ECOPROF_NUMBER},
    [DOUBTS] = {.name = "doubts", .kind = ECOPROF_NUMBER},
    [NAME] = {.name = "name", .kind = ECOPROF_STRING},
    [SYMBOL] = {.name = "symbol", .kind = ECOPROF_STRING},
    [CALLEE] = {.name = "callee", .kind = ECOPROF_STRING},
    [UNSEEN] = {.name = "unseen", .kind = ECOPROF_STRING},
    [LINE] = {.name = "line", .kind = ECOPROF_NUMBER},
    [COLUMN] = {.name = "column", .kind = ECOPROF_NUMBER},
    [NUMBER] = {.name = "number", .kind = ECOPROF_NUMBER},
    [ANY_CALLER] = {.name = "any_caller", .kind = ECOPROF_NUMBER},
};

typedef struct {
    zp_proof_entry fixed;
    const char *name, *symbol;
    uint32_t namesake; /* of a head: 1 + the index of the one before it with the same key */
    uint32_t visit;
} entry;

typedef struct {
    ZP_ARRAY(entry) entries;
    zp_map heads; /* a key -> 1 + the index of its last head */
    zp_map
        contested; /* the keys of parameters whose source a later argument of some call changes */
    uint32_t visit;
} proofs;

static bool is_detail(const proofs *self, const entry *at) {
    return at < self->entries.items + self->entries.count && at->fixed.kind >= ZP_PROOF_INNER_COPY;
}

static entry *entry_numbered(const proofs *self, uint32_t number) {
    return number ? &self->entries.items[number - 1] : NULL;
}

#define EACH_HEAD(head, self, key)                                                                 \
    for (entry *head = entry_numbered(self, zp_map_get(&(self)->heads, key)); head;                \
         head = entry_numbered(self, head->namesake))
#define EACH_DETAIL(detail, self, head)                                                            \
    for (const entry *detail = (head) + 1; is_detail(self, detail); detail++)

static void load(proofs *self, Elf *elf) {
    zp_byte_view table = zp_elf_contents(elf, zp_elf_section(elf, ZP_COPY_PROOFS_SECTION));
    for (size_t at = 0; table.size_bytes - at > sizeof(zp_proof_entry);) {
        entry added = {0};
        memcpy(&added.fixed, table.data + at, sizeof added.fixed);
        at += sizeof added.fixed;
        const char **texts[] = {&added.name, &added.symbol};
        for (size_t i = 0; i < ZP_COUNT_OF(texts); i++) {
            *texts[i] = (const char *)table.data + at;
            at += strnlen(*texts[i], table.size_bytes - at) + 1;
            if (at > table.size_bytes) return;
        }
        if (added.fixed.kind < ZP_PROOF_INNER_COPY) {
            uint32_t *last = zp_map_at(&self->heads, added.fixed.key);
            added.namesake = *last;
            *last = self->entries.count + 1;
        }
        if (added.fixed.kind == ZP_PROOF_ARGUMENT && added.fixed.doubts & ZP_DOUBT_REFUTED)
            *zp_map_at(&self->contested, added.fixed.parameter_key) = 1;
        ZP_PUSH(&self->entries, added);
    }
}

/* The breaches of a function, and of all that it reaches by details of the kind `way`. */
static unsigned breaches_of(proofs *self, uint64_t key, zp_proof_kind way) {
    ZP_ARRAY(uint64_t) left = {0};
    ZP_PUSH(&left, key);
    self->visit++;
    unsigned breaches = 0;
    while (left.count) {
        key = left.items[--left.count];
        if (!zp_map_get(&self->heads, key)) breaches |= ZP_BREACH_UNKNOWN;
        EACH_HEAD(head, self, key) {
            if (head->visit == self->visit) continue;
            head->visit = self->visit;
            breaches |= head->fixed.doubts;
            EACH_DETAIL(detail, self, head) {
                if (detail->fixed.kind == way) ZP_PUSH(&left, detail->fixed.key);
            }
        }
    }
    free(left.items);
    return breaches;
}

/* What an unseen function leaves of the doubts about it. */
static unsigned settle(proofs *self, const entry *head, const entry *unseen, unsigned doubts) {
    const unsigned writes = ZP_BREACH_WRITES_CONST | ZP_BREACH_WRITES_GLOBALS;
    bool is_move = head->fixed.kind == ZP_PROOF_MOVE;
    unsigned refuting = 0, unsettling = ZP_BREACH_UNKNOWN;
    zp_proof_kind way = ZP_PROOF_CALLS;
    if (unseen->fixed.kind == ZP_PROOF_COPIER) {
        refuting = writes | ZP_BREACH_SHOWS;
        unsettling |= ZP_BREACH_KEEPS | (is_move ? ZP_BREACH_SHARES : 0);
    } else if (unseen->fixed.kind == ZP_PROOF_BORROWER) {
        way = ZP_PROOF_BORROWER;
        refuting = is_move ? ZP_BREACH_KEEPS : ZP_BREACH_WRITES_CONST;
        unsettling |= ZP_BREACH_KEEPS;
    } else if (unseen->fixed.kind > ZP_PROOF_BORROWER && doubts & ZP_DOUBT_UNSEEN_WRITES) {
        refuting = unseen->fixed.kind == ZP_PROOF_CALLS ? writes : 0;
        unsettling |= ZP_BREACH_GIVES;
    } else {
        return 0;
    }
    unsigned breaches = breaches_of(self, unseen->fixed.key, way);
    return breaches & refuting ? ZP_DOUBT_REFUTED : breaches & unsettling ? ZP_DOUBT_UNSEEN : 0;
}

typedef struct {
    const entry *site, *parameter;
    unsigned doubts;
    const char *unseen; /* a function that is still in doubt */
    bool holds_for_any_caller;
} verdict;

static void add_doubts(proofs *self, verdict *judged, const entry *head, unsigned doubts) {
    judged->doubts |= doubts & ~ZP_DOUBTS_OF_UNSEEN;
    if (!(doubts & ZP_DOUBTS_OF_UNSEEN)) return;
    EACH_DETAIL(detail, self, head) {
        if (judged->doubts & ZP_DOUBT_REFUTED) return;
        unsigned left = settle(self, head, detail, doubts);
        judged->doubts |= left;
        if (left && !judged->unseen) judged->unseen = detail->name;
    }
}

/* Lower is better. A parameter that is safe for one call only comes after a move. */
static unsigned rank_of(const verdict *judged) {
    if (!judged->site || judged->doubts & ZP_DOUBT_REFUTED) return UINT32_MAX;
    unsigned order = judged->site->fixed.kind == ZP_PROOF_MOVE            ? 1
                     : judged->parameter && !judged->holds_for_any_caller ? 2
                                                                          : 0;
    return 3 * __builtin_popcount(judged->doubts) + order;
}

static void keep_better(verdict *best, verdict other) {
    if (rank_of(&other) < rank_of(best)) *best = other;
}

static void judge_site(proofs *self, const entry *site, verdict *best) {
    verdict judged = {.site = site};
    add_doubts(self, &judged, site, site->fixed.doubts);
    if (site->fixed.kind != ZP_PROOF_ARGUMENT) {
        keep_better(best, judged);
        return;
    }
    bool is_contested = zp_map_get(&self->contested, site->fixed.parameter_key);
    EACH_HEAD(parameter, self, site->fixed.parameter_key) {
        verdict for_this = judged;
        for_this.parameter = parameter;
        add_doubts(self, &for_this, parameter, parameter->fixed.doubts);
        verdict for_any = for_this;
        for_any.holds_for_any_caller = true;
        add_doubts(self, &for_any, parameter, parameter->fixed.source_doubts);
        add_doubts(self, &for_this, site, site->fixed.source_doubts);
        /* Where this very call shows the source at risk, only a proof overrules it. */
        if (!is_contested && (!for_any.doubts || !(for_this.doubts & ZP_DOUBT_REFUTED)))
            keep_better(best, for_any);
        keep_better(best, for_this);
    }
}

static void add_rows(const proofs *self, ecoprof *profile, ecoprof_table *table, ecoprof_id frame,
                     const verdict *judged) {
    const entry *named = judged->parameter ?: judged->site;
    char *callee = zp_demangle(named->symbol, ZP_DEMANGLE_NAME).text;
    int64_t row[COLUMN_COUNT] = {
        [FRAME] = frame,
        [KIND] = judged->site->fixed.kind,
        [DOUBTS] = judged->doubts,
        [NAME] = ecoprof_add_string(profile, named->name),
        [SYMBOL] = ecoprof_add_string(profile, named->symbol),
        [CALLEE] = ecoprof_add_string(profile, callee ?: named->symbol),
        [UNSEEN] = ecoprof_add_string(profile, judged->unseen),
        [LINE] = named->fixed.line,
        [NUMBER] = named->fixed.number,
        [ANY_CALLER] = judged->holds_for_any_caller,
    };
    ecoprof_add_row(table, row);
    free(callee);
    EACH_DETAIL(detail, self, judged->site) {
        if (detail->fixed.kind > ZP_PROOF_DESTRUCTION) continue;
        int64_t place[COLUMN_COUNT] = {
            [FRAME] = frame,
            [KIND] = detail->fixed.kind,
            [SYMBOL] = ecoprof_add_string(profile, detail->symbol),
            [LINE] = detail->fixed.line,
            [COLUMN] = detail->fixed.column,
            [NUMBER] = detail->fixed.number,
        };
        ecoprof_add_row(table, place);
    }
}

static uint64_t key_of_frame(const ecoprof *profile, const ecoprof_frame *frame) {
    const ecoprof_function *function = &profile->functions.items[frame->function];
    return zp_type_site_key(ecoprof_text(profile, function->linkage_name ?: function->name),
                            ecoprof_text(profile, frame->file), frame->line, frame->column);
}

bool zp_has_constructor_copies(const zp_recording *recording) {
    for (size_t i = 0; i < recording->cell_count; i++)
        if (recording->cells[i].kind == ZP_CELL_CONSTRUCTOR_COPY) return true;
    return false;
}

void zp_convert_copy_proofs(zp_conversion *self) {
    if (!zp_has_constructor_copies(self->recording)) return;
    proofs all = {0};
    for (size_t i = 0; i < self->modules.count; i++) {
        const zp_module_record *record = self->modules.items[i].record;
        const zp_module *module =
            record->flags & ZP_MODULE_PROBED ? zp_module_opened(self, record->id) : NULL;
        if (module && module->binary->elf)
            load(&all, module->binary->debug_elf ?: module->binary->elf);
    }
    ecoprof *profile = self->profile;
    ecoprof_table *table =
        all.entries.count ? ecoprof_add_table(profile, "copy_proofs", columns, COLUMN_COUNT) : NULL;
    for (ecoprof_id id = 1; table && id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        if (!(profile->functions.items[frame->function].flags & ECOPROF_FUNCTION_USER)) continue;
        verdict best = {0};
        EACH_HEAD(site, &all, key_of_frame(profile, frame)) judge_site(&all, site, &best);
        if (best.site) add_rows(&all, profile, table, id, &best);
    }
    free(all.entries.items);
    zp_map_free(&all.heads);
    zp_map_free(&all.contested);
}

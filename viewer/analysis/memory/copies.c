/* A copy's probe has the line and column of the call that it counts. So a stack is inside a copy if
 * it passes through a frame where one was counted, and goes on into a function that copies. */
#include "analysis/memory/copies.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/source/names.h"

/* Libraries make small bytewise copies everywhere, which would hide the ones that matter. */
#define NOTABLE_COPY_BYTES 64

#define LONGEST_TYPE_NAME 40
#define DEEPEST_ARGUMENTS 3

typedef struct {
    const zp_selection *selection;
    const zp_groups *clauses;
    zp_metric_rows rows;
    const int64_t *types, *constructor_copies, *bytes, *estimated; /* each may be NULL */
    zp_map sites;  /* a frame and a kind -> 1 + the type that it copies */
    zp_map places; /* see place_of */
    regex_t copy_symbol;
    zp_copies found;
} copy_search;

static int64_t value_in(const int64_t *column, size_t row) {
    return column ? column[row] : 0;
}

static zp_copy_kind kind_of_row(const copy_search *self, size_t row) {
    return value_in(self->constructor_copies, row) ? ZP_COPY_KIND_CONSTRUCTOR
                                                   : ZP_COPY_KIND_BYTEWISE;
}

static uint64_t site_key(const copy_search *self, ecoprof_id stack, zp_copy_kind kind) {
    return zp_key_pair(self->selection->profile->stacks.items[stack].frame, kind);
}

static uint32_t place_of(copy_search *self, ecoprof_id stack, zp_copy_kind kind,
                         ecoprof_string type) {
    ecoprof_id clause = self->clauses->of_stack[stack];
    zp_copy_place place = {.clause = clause, .kind = kind};
    place.is_allocators = self->selection->marks[stack] & ZP_STACK_IN_ALLOCATOR;
    place.type = place.is_allocators ? 0 : type;
    uint32_t *id = zp_map_at(
        &self->places, zp_key_pair(clause, place.type << 3 | place.is_allocators << 2 | kind));
    if (*id) return *id;
    ZP_PUSH(&self->found.places, place);
    return *id = self->found.places.count - 1;
}

/* The place of the copy that the stack's last frame makes, or 0. */
static uint32_t place_at(copy_search *self, ecoprof_id stack, zp_copy_kind kind) {
    uint32_t site = zp_map_get(&self->sites, site_key(self, stack, kind));
    return site ? place_of(self, stack, kind, site - 1) : 0;
}

/* One column may call several functions: that of a range-for also steps and destroys. */
static bool enters_copy(const copy_search *self, ecoprof_id stack, zp_copy_kind kind) {
    const ecoprof *profile = self->selection->profile;
    const ecoprof_frame *frame = zp_stack_frame(profile, stack);
    const ecoprof_frame *caller = zp_stack_frame(profile, profile->stacks.items[stack].parent);
    const ecoprof_function *function = &profile->functions.items[frame->function];
    if (function->flags & (ECOPROF_FUNCTION_ALLOCATOR | ECOPROF_FUNCTION_SYNTHETIC)) return false;
    if (kind == ZP_COPY_KIND_BYTEWISE)
        return !frame->inlined && !(function->flags & ECOPROF_FUNCTION_USER);

    const char *symbol = ecoprof_text(profile, function->linkage_name);
    if (regexec(&self->copy_symbol, symbol, 0, NULL, 0) == 0) return true;
    /* A shared library's constructor may have jumped on to a helper. */
    if (*symbol && function->module == profile->functions.items[caller->function].module)
        return false;
    const char *name = ecoprof_text(profile, function->name), *word = strstr(name, "operator");
    return !strchr(name, '~') && (!word || strcmp(word, "operator=") == 0);
}

static void find_insides(copy_search *self) {
    const ecoprof *profile = self->selection->profile;
    uint32_t *inside = self->found.inside.of_stack;
    for (ecoprof_id stack = 1; stack < profile->stacks.count; stack++) {
        ecoprof_id parent = profile->stacks.items[stack].parent;
        uint32_t *place = &inside[stack];
        *place = inside[parent];
        for (int kind = ZP_COPY_KIND_CONSTRUCTOR; !*place && kind >= 0; kind--)
            if (zp_map_get(&self->sites, site_key(self, parent, kind)) &&
                enters_copy(self, stack, kind))
                *place = place_at(self, parent, kind);
    }
    /* A short bytewise copy is a few instructions of the frame itself. */
    for (ecoprof_id stack = 1; stack < profile->stacks.count; stack++)
        if (!inside[stack]) inside[stack] = place_at(self, stack, ZP_COPY_KIND_BYTEWISE);
}

static void find_sites(copy_search *self) {
    for (size_t row = 0; row < self->rows.row_count; row++) {
        ecoprof_id stack = self->rows.stacks[row];
        if (zp_stack_frame(self->selection->profile, stack)->line)
            *zp_map_at(&self->sites, site_key(self, stack, kind_of_row(self, row))) =
                1 + value_in(self->types, row);
    }
}

static void add_row(copy_search *self, size_t row) {
    ecoprof_id stack = self->rows.stacks[row];
    zp_copy_kind kind = kind_of_row(self, row);
    zp_copy_kind outer = self->found.places.items[self->found.inside.of_stack[stack]].kind;
    if (kind == ZP_COPY_KIND_BYTEWISE && outer == ZP_COPY_KIND_CONSTRUCTOR)
        kind = ZP_COPY_KIND_NESTED;
    uint32_t id = self->found.of_row[row] = place_of(self, stack, kind, value_in(self->types, row));
    zp_copy_place *place = &self->found.places.items[id];
    place->copies += self->rows.amounts[row];
    place->bytes += value_in(self->bytes, row);
    place->is_estimate |= value_in(self->estimated, row) > 0;
    place->has_lines |= self->selection->profile->frames.items[place->clause].line > 0;
}

zp_copies zp_copies_find(const zp_selection *selection, const zp_groups *clauses) {
    copy_search self = {selection, clauses,
                        .rows = zp_metric_rows_in(selection->profile, ZP_METRIC_COPIES)};
    const ecoprof_table *table = self.rows.table;
    self.types = ecoprof_find_column(table, "type", ECOPROF_STRING);
    self.constructor_copies = ecoprof_find_column(table, "constructor_copies", ECOPROF_AMOUNT);
    self.bytes = ecoprof_find_column(table, "copy_bytes", ECOPROF_AMOUNT);
    self.estimated = ecoprof_find_column(table, "estimated_copies", ECOPROF_AMOUNT);
    ZP_PUSH(&self.found.places, (zp_copy_place){0});
    self.found.inside.of_stack = zp_allocate(selection->profile->stacks.count, sizeof(uint32_t));
    self.found.of_row = zp_allocate(self.rows.row_count, sizeof *self.found.of_row);

    /* A constructor or operator=, perhaps with an ABI tag, whose first parameter is a reference. */
    const char *pattern = "(C[12]|aS)(B[0-9]+[a-z0-9_]+)?ER";
    if (self.rows.row_count && regcomp(&self.copy_symbol, pattern, REG_EXTENDED | REG_NOSUB) == 0) {
        find_sites(&self);
        find_insides(&self);
        regfree(&self.copy_symbol);
    }
    for (size_t row = 0; row < self.rows.row_count; row++)
        if (zp_selection_keeps(selection, &self.rows, row)) add_row(&self, row);
    self.found.inside.count = self.found.places.count;
    zp_map_free(&self.sites);
    zp_map_free(&self.places);
    return self.found;
}

void zp_copies_free(zp_copies *copies) {
    free(copies->places.items);
    free(copies->inside.of_stack);
    free(copies->of_row);
}

/* The column is narrow, and a standard type is known without its namespace. */
static void drop_standard_namespace(char *name) {
    const size_t length = strlen("std::");
    for (char *found = name; (found = strstr(found, "std::"));) {
        if (found == name || strchr("<, ", found[-1]))
            memmove(found, found + length, strlen(found + length) + 1);
        else
            found += length;
    }
}

char *zp_copy_type_name(const zp_selection *selection, const zp_copy_place *place) {
    if (!place->type) return NULL;
    const char *whole = ecoprof_text(selection->profile, place->type);
    if (selection->filters.full_names) return zp_format("%s", whole);
    for (unsigned depth = DEEPEST_ARGUMENTS;; depth--) {
        char *name = zp_name_shorten(whole, depth);
        drop_standard_namespace(name);
        if (depth == 0 || strlen(name) <= LONGEST_TYPE_NAME) return name;
        free(name);
    }
}

bool zp_copies_are_small(const zp_copy_place *place) {
    return place->kind != ZP_COPY_KIND_CONSTRUCTOR && place->copies &&
           place->bytes / place->copies < NOTABLE_COPY_BYTES;
}

zp_notable_copies *zp_copies_notable(const zp_copies *copies, size_t clause_count) {
    zp_notable_copies *all = zp_allocate(clause_count, sizeof *all);
    for (size_t id = 1; id < copies->places.count; id++) {
        const zp_copy_place *place = &copies->places.items[id];
        zp_notable_copies *found = &all[place->clause];
        if (!place->copies) continue;
        if (place->kind == ZP_COPY_KIND_CONSTRUCTOR) {
            /* Most bytewise copies beside these are a part of them. */
            if (!found->most) *found = (zp_notable_copies){.most = place};
            if (place->copies > found->most->copies) found->most = place;
            found->count += place->copies;
        } else if (!found->most && !zp_copies_are_small(place)) {
            found->count += place->copies;
            found->is_estimate |= place->is_estimate;
        }
    }
    return all;
}

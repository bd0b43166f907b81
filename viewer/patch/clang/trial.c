/* Tries changes by compiling them in memory.
 *
 * A proof is about the code that the compiler saw. With `const` or std::move, a call may pick
 * another overload, of which the proof says nothing. Those of the system's headers are trusted to
 * mean the same. Any other call must go to the function that it went to before. */
#include "patch/clang/change.h"

typedef struct {
    zp_project *project;
    ZP_ARRAY(zp_change *) changes; /* those that are made together */
    zp_insertions insertions;
} trial;

static bool changes_type_of(const trial *self, uint64_t name) {
    for (size_t i = 0; i < self->changes.count; i++)
        if (self->changes.items[i]->fix->kind == ZP_FIX_PARAMETER &&
            self->changes.items[i]->callee == name)
            return true;
    return false;
}

static bool calls_the_same(const trial *self, const zp_calls *before, const zp_syntax *tree) {
    zp_calls after = zp_calls_in(tree);
    bool is_same = after.count == before->count;
    for (size_t i = 0; is_same && i < after.count; i++) {
        const zp_call *old = &before->items[i], *new = &after.items[i];
        is_same = old->name == new->name && old->line == new->line &&
                  old->is_const == new->is_const &&
                  (old->type == new->type || changes_type_of(self, old->name));
    }
    free(after.items);
    return is_same;
}

static const char *judge_change(const trial *self, const zp_change *change, const zp_syntax *tree) {
    if (!change->name.source) return NULL;
    size_t at = zp_insertions_shift(&self->insertions, change->name.source, change->name.start);
    const zp_node *node = zp_syntax_node_at(tree, change->name.source, at);
    if (change->fix->kind == ZP_FIX_PARAMETER)
        return node && zp_clang.CXXMethod_isVirtual(node->cursor)
                   ? "the function would come to override a virtual one"
                   : NULL;
    const zp_node *move = node ? zp_node_user(node) : NULL,
                  *user = move ? zp_node_user(move) : NULL;
    bool still_copies =
        !user || zp_clang_hash(zp_clang.getCursorUSR(zp_clang.getCursorReferenced(user->cursor))) ==
                     change->callee;
    return still_copies ? "it would still be copied, as nothing there takes an rvalue" : NULL;
}

/* Returns what is wrong, for free(), or NULL. */
static char *try_unit(const trial *self, const zp_translation_unit *unit) {
    zp_syntax tree = zp_syntax_parse(self->project->index, self->project->sources, unit->source,
                                     unit->command, &self->insertions);
    const char *name = zp_base_name(unit->source->path);
    char *fault = NULL;
    if (tree.first_error && !unit->first_error)
        fault = zp_format("%s would not compile: %s", name, tree.first_error);
    else if (tree.complaint_count > unit->complaint_count)
        fault = zp_format("%s would get a new warning", name);
    else if (!calls_the_same(self, &unit->calls, &tree))
        fault = zp_format("a call in %s would go to another overload or instance", name);
    for (size_t i = 0; i < self->changes.count && !fault; i++) {
        const zp_change *change = self->changes.items[i];
        const char *flaw =
            change->units.items[0] == unit ? judge_change(self, change, &tree) : NULL;
        if (flaw) fault = zp_format("%s", flaw);
    }
    zp_syntax_free(&tree);
    return fault;
}

static bool involves(const zp_change *change, const zp_translation_unit *unit) {
    for (size_t i = 0; i < change->units.count; i++)
        if (change->units.items[i] == unit) return true;
    return false;
}

/* Compiles the units of the changes from `first_new` on. */
static char *try_together(trial *self, size_t first_new) {
    self->insertions.count = 0;
    for (size_t i = 0; i < self->changes.count; i++)
        for (size_t k = 0; k < self->changes.items[i]->insertions.count; k++)
            zp_insertions_add(&self->insertions, self->changes.items[i]->insertions.items[k]);
    char *fault = NULL;
    for (size_t i = 0; i < self->project->units.count && !fault; i++) {
        const zp_translation_unit *unit = self->project->units.items[i];
        bool is_involved = false;
        for (size_t k = first_new; k < self->changes.count; k++)
            is_involved |= involves(self->changes.items[k], unit);
        if (is_involved) fault = try_unit(self, unit);
    }
    return fault;
}

/* Each proof takes the rest of the code as it was. A reference may be to anything that was declared
 * before it, which must therefore not be moved away while the reference lasts. */
static bool undoes(const zp_change *move, const zp_change *reference) {
    return move->fix->kind == ZP_FIX_MOVE && reference->fix->kind != ZP_FIX_MOVE &&
           zp_stretches_meet(move->name, reference->variable) &&
           (reference->fix->kind == ZP_FIX_PARAMETER
                ? move->variable.start == reference->variable.start
                : move->variable.start <= reference->variable.start);
}

static bool add_unless_at_odds(trial *self, zp_change *change) {
    for (size_t i = 0; i < self->changes.count; i++)
        if (undoes(change, self->changes.items[i]) || undoes(self->changes.items[i], change))
            return false;
    ZP_PUSH(&self->changes, change);
    return true;
}

void zp_changes_try(zp_project *project, zp_change *changes, size_t count) {
    trial self = {.project = project};
    for (size_t i = 0; i < count; i++)
        if (!changes[i].refusal && !add_unless_at_odds(&self, &changes[i]))
            zp_decline(&changes[i],
                       "it does not go together with better advice for the same function");
    /* Mostly all are sound, which one compile of each unit shows. */
    char *fault = try_together(&self, 0);
    self.changes.count = 0;
    for (size_t i = 0; fault && i < count; i++) {
        if (changes[i].refusal) continue;
        ZP_PUSH(&self.changes, &changes[i]);
        changes[i].refusal = try_together(&self, self.changes.count - 1);
        self.changes.count -= changes[i].refusal != NULL;
    }
    free(fault);
    free((void *)self.changes.items);
    free(self.insertions.items);
}

/* The plan for making a parameter a reference.
 *
 * That changes the function's type, so every declaration must change, and every other mention must
 * be a call that the proof covers. Unless the function is local to its file, all files in the
 * working folder that hold its name are parsed, such as tests that are not part of the program. */
#include "patch/clang/change.h"

enum { MAX_FILES_PARSED = 60 };

typedef struct {
    zp_change *change;
    zp_project *project;
    const zp_advice_list *advice;
    char *name;
    uint64_t identity, scope; /* hashes of libclang's names for it, which hold across units */
    int parameter_count;
    zp_stretch definition;
    zp_source_list seen, declaring;
} survey;

static uint64_t identity_of(CXCursor cursor) {
    return zp_clang_hash(zp_clang.getCursorUSR(cursor));
}

static bool has_symbol(const zp_node *function, const char *symbol) {
    char *name = zp_clang_text(zp_clang.getCursorSpelling(function->cursor));
    bool may_match = strstr(symbol, name) || zp_starts_with(name, "operator");
    free(name);
    if (!may_match || zp_node_is_in_template(function)) return false;
    if (function->kind != CXCursor_Constructor)
        return zp_clang_hash(zp_clang.Cursor_getMangling(function->cursor)) == zp_hash_text(symbol);
    CXStringSet *symbols = zp_clang.Cursor_getCXXManglings(function->cursor);
    bool is_found = false;
    for (unsigned i = 0; symbols && i < symbols->Count; i++)
        is_found |= strcmp(zp_clang.getCString(symbols->Strings[i]), symbol) == 0;
    if (symbols) zp_clang.disposeStringSet(symbols);
    return is_found;
}

static const zp_node *parameter_of(const zp_node *function, uint32_t position) {
    ZP_EACH_DESCENDANT(node, function) {
        if (node->kind == CXCursor_ParmDecl && zp_node_parent(node) == function && !position--)
            return node;
    }
    return NULL;
}

static bool mend_declaration(survey *self, const zp_translation_unit *unit,
                             const zp_node *function) {
    zp_change *change = self->change;
    const zp_node *parameter = parameter_of(function, change->fix->parameter);
    const zp_source *source = function->stretch.source;
    if (!parameter || !zp_node_is_written_out(function))
        return zp_decline(change, "a macro or a typedef declares `%s`", self->name);
    if (!unit->is_in_program && unit != change->units.items[0] && self->project->recorded.count &&
        !zp_source_list_has(&self->declaring, source))
        return zp_decline(change, "%s, which is not part of this program, declares `%s` too",
                          zp_base_name(source->path), self->name);
    if (!zp_source_list_has(&self->declaring, source)) ZP_PUSH(&self->declaring, source);
    if (zp_clang.isCursorDefinition(function->cursor)) {
        if (self->definition.source && !zp_stretches_meet(self->definition, function->stretch))
            return zp_decline(change, "`%s` has two definitions", self->name);
        self->definition = function->stretch;
        if (!zp_change_variable(change, &unit->tree, parameter)) return false;
    }
    return zp_change_to_reference(change, parameter);
}

static bool check_overload(survey *self, const zp_node *function) {
    if (identity_of(zp_clang.getCursorSemanticParent(function->cursor)) != self->scope ||
        zp_clang.Cursor_getNumArguments(function->cursor) != self->parameter_count)
        return true;
    CXCursor parameter =
        zp_clang.Cursor_getArgument(function->cursor, self->change->fix->parameter);
    enum CXTypeKind kind = zp_clang.getCanonicalType(zp_clang.getCursorType(parameter)).kind;
    if (kind != CXType_LValueReference && kind != CXType_RValueReference) return true;
    return zp_decline(self->change, "an overload of `%s` takes a reference there already",
                      self->name);
}

static bool is_proved(const survey *self, const zp_node *call) {
    const zp_fix *own = self->change->fix;
    const ecoprof *profile = self->project->mine->profile;
    for (size_t i = 0; i < self->advice->fixes.count; i++) {
        const zp_fix *fix = &self->advice->fixes.items[i];
        if (fix->kind != own->kind || fix->callee != own->callee ||
            fix->parameter != own->parameter)
            continue;
        const zp_source *source =
            zp_source_open(self->project->sources, ecoprof_text(profile, fix->file));
        if (!source || !fix->column) continue;
        zp_stretch place = zp_source_place(source, fix->line, fix->column);
        bool is_here = zp_stretches_meet(place, call->stretch);
        ZP_EACH_DESCENDANT(inner, call) {
            is_here &= inner->kind != CXCursor_CallExpr || !zp_node_is_named(inner, self->name) ||
                       !zp_stretches_meet(place, inner->stretch);
        }
        if (is_here) return !call->is_in_macro && !zp_node_is_in_template(call);
    }
    return false;
}

/* NULL if it is left to its default. */
static const zp_node *argument_of(const zp_node *call, uint32_t position) {
    CXCursor wanted = zp_clang.Cursor_getArgument(call->cursor, position);
    ZP_EACH_DESCENDANT(node, call) {
        if (zp_node_parent(node) == call &&
            zp_clang.equalRanges(zp_clang.getCursorExtent(node->cursor),
                                 zp_clang.getCursorExtent(wanted)))
            return zp_node_core(node);
    }
    return NULL;
}

static bool may_write(const zp_node *node) {
    if (node->kind == CXCursor_CallExpr) {
        CXCursor callee = zp_clang.getCursorReferenced(node->cursor);
        if (callee.kind != CXCursor_Constructor) return !zp_clang.CXXMethod_isConst(callee);
        return zp_clang.CXXConstructor_isMoveConstructor(callee) ||
               !(zp_clang.CXXConstructor_isCopyConstructor(callee) ||
                 zp_clang.Location_isInSystemHeader(zp_clang.getCursorLocation(callee)));
    }
    if (node->kind != CXCursor_UnaryOperator && node->kind != CXCursor_BinaryOperator &&
        node->kind != CXCursor_CompoundAssignOperator)
        return false;
    /* An operand that is only read is inside an implicit cast. */
    enum CXCursorKind operand = node->descendant_count ? node[1].kind : CXCursor_UnexposedExpr;
    return operand == CXCursor_MemberRefExpr || operand == CXCursor_ArraySubscriptExpr ||
           operand == CXCursor_UnaryOperator;
}

/* A proof for any caller is of the function's body. An argument that is worked out after the copy
 * could still change the source, as in add(names.back(), pop(names)). */
static bool is_like_any_call(const survey *self, const zp_node *call) {
    const zp_node *value = argument_of(call, self->change->fix->parameter);
    ZP_EACH_DESCENDANT(node, call) {
        if (value && node > value + value->descendant_count && may_write(node)) return false;
    }
    return self->change->fix->holds_for_any_caller;
}

static bool check_call(survey *self, const zp_node *call) {
    const char *file =
        call->stretch.source ? zp_base_name(call->stretch.source->path) : "a library";
    const zp_node *value = argument_of(call, self->change->fix->parameter);
    CXCursor maker = zp_clang.getCursorReferenced((value ?: call)->cursor);
    bool is_made = value && value->kind == CXCursor_CallExpr && value->descendant_count;
    /* libclang names no constructor for a move from a temporary. */
    if (is_made && zp_clang.CXXConstructor_isMoveConstructor(maker))
        return zp_decline(self->change,
                          "a call in %s moves its argument away, which a reference would not do",
                          file);
    bool is_temporary = value && !(is_made && zp_clang.CXXConstructor_isCopyConstructor(maker)) &&
                        value->kind != CXCursor_ConditionalOperator &&
                        !zp_node_is_in_template(call);
    return is_temporary || is_like_any_call(self, call) || is_proved(self, call) ||
           zp_decline(self->change, "the proof does not cover a call of `%s` in %s", self->name,
                      file);
}

/* In a template, a name may not have been resolved yet. */
static bool check_mention(survey *self, const zp_node *mention) {
    CXCursor meant = zp_clang.getCursorReferenced(mention->cursor);
    bool is_open = meant.kind >= CXCursor_FirstRef;
    if (!is_open && identity_of(meant) != self->identity) return true;
    const zp_node *user = zp_node_user(mention);
    if (mention->kind == CXCursor_OverloadedDeclRef) {
        if (!user || !zp_clang.isExpression(user->kind)) return true; /* `using` */
        mention = user;
        user = zp_node_user(mention);
    }
    if (!user || user->kind != CXCursor_CallExpr || zp_node_core(user + 1) != mention ||
        (!is_open && identity_of(zp_clang.getCursorReferenced(user->cursor)) != self->identity))
        return zp_decline(self->change, "the address of `%s` is taken", self->name);
    return !is_open || is_like_any_call(self, user) ||
           zp_decline(self->change, "the proof does not cover a call of `%s` in a template",
                      self->name);
}

static bool check_node(survey *self, const zp_translation_unit *unit, const zp_node *node) {
    if (zp_node_is_function(node))
        return identity_of(node->cursor) == self->identity ? mend_declaration(self, unit, node)
                                                           : check_overload(self, node);
    if (node->kind == CXCursor_CallExpr)
        return identity_of(zp_clang.getCursorReferenced(node->cursor)) != self->identity ||
               check_call(self, node);
    return (node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_MemberRefExpr &&
            node->kind != CXCursor_OverloadedDeclRef) ||
           check_mention(self, node);
}

static bool is_named_at(const zp_node *node, const char *name) {
    const zp_source *source = node->stretch.source;
    return zp_node_is_named(node, name) ||
           (node->kind == CXCursor_MemberRefExpr && source && node->at < source->size_bytes &&
            zp_text_has_word_at(source->text, node->at, name));
}

/* Where the tree lacks a mention, as under #if, only what looks like a call may pass. */
static bool check_hidden_mentions(survey *self, const zp_syntax *tree, const zp_source *source) {
    zp_offsets mentions =
        zp_syntax_find_word(tree, (zp_stretch){source, 0, source->size_bytes}, self->name);
    bool are_calls_safe =
        self->change->fix->holds_for_any_caller && !zp_source_list_has(&self->declaring, source);
    for (size_t i = 0; i < mentions.count; i++) {
        size_t at = mentions.items[i];
        const char *after = source->text + at + strlen(self->name);
        bool is_destructor = at && source->text[at - 1] == '~';
        if (is_destructor || (are_calls_safe && after[strspn(after, " \t")] == '(') ||
            zp_syntax_node_at(tree, source, at))
            continue;
        zp_decline(self->change, "%s names `%s` in code that this build leaves out",
                   zp_base_name(source->path), self->name);
    }
    free(mentions.items);
    return !self->change->refusal;
}

static bool declares(const survey *self, const zp_syntax *tree) {
    ZP_EACH_NODE(node, tree) {
        if (zp_node_is_function(node) && zp_node_is_named(node, self->name) &&
            identity_of(zp_clang.getCursorSemanticParent(node->cursor)) == self->scope)
            return true;
    }
    return false;
}

/* Another program may have a function of the same name. */
static bool has_own_function(const survey *self, const zp_translation_unit *unit) {
    if (unit->is_in_program || unit == self->change->units.items[0]) return false;
    for (size_t i = 0; i < self->declaring.count; i++)
        if (zp_source_list_has(&unit->files, self->declaring.items[i])) return false;
    ZP_EACH_NODE(node, &unit->tree) {
        if (zp_node_is_function(node) && zp_clang.isCursorDefinition(node->cursor) &&
            identity_of(node->cursor) == self->identity)
            return true;
    }
    return false;
}

static bool survey_unit(survey *self, zp_translation_unit *unit) {
    const zp_syntax *tree = zp_project_tree(self->project, unit);
    bool is_broken = unit->first_error != NULL;
    bool is_concerned = (declares(self, tree) || is_broken) && !has_own_function(self, unit);
    if (is_concerned && !zp_change_involve(self->change, self->project, unit)) return false;
    ZP_EACH_NODE(node, tree) {
        if (is_concerned && is_named_at(node, self->name) && !check_node(self, unit, node))
            return false;
    }
    for (size_t i = 0; i < unit->files.count; i++) {
        const zp_source *file = unit->files.items[i];
        if (zp_source_list_has(&self->seen, file) || (!is_concerned && file != unit->source))
            continue;
        ZP_PUSH(&self->seen, file);
        if (is_concerned && zp_text_has_word(file->text, self->name) &&
            !check_hidden_mentions(self, tree, file))
            return false;
    }
    return true;
}

/* The program's own units go first, and headers last, since by then most have been seen. */
static int turn_of(const zp_project *project, const zp_source *source) {
    if (zp_commands_find(&project->recorded, source)) return 0;
    const char *suffix = strrchr(source->path, '.');
    return suffix && (suffix[1] == 'c' || suffix[1] == 'C') ? 1 : 2;
}

static bool survey_project(survey *self) {
    zp_project *project = self->project;
    zp_strings paths = {0};
    for (size_t i = 0; i < project->recorded.count; i++) {
        const zp_source *source = project->recorded.items[i].source;
        if (!zp_source_path_in(source, project->folder) &&
            zp_text_has_word(source->text, self->name))
            ZP_PUSH(&paths, zp_format("%s", source->path));
    }
    if (!zp_texts_search(project->folder, self->name, &paths) || paths.count > MAX_FILES_PARSED)
        zp_decline(self->change, "too many files here may use `%s` to check them all", self->name);
    for (int turn = 0; turn <= 2; turn++)
        for (size_t i = 0; i < paths.count && !self->change->refusal; i++) {
            const zp_source *source = zp_source_open(project->sources, paths.items[i]);
            if (source && turn_of(project, source) == turn &&
                !zp_source_list_has(&self->seen, source))
                survey_unit(
                    self, zp_project_unit(project, source, self->change->units.items[0]->command));
        }
    zp_strings_free(&paths);
    return !self->change->refusal;
}

static bool is_eligible(zp_change *change, const zp_node *function, const char *name,
                        const char *symbol) {
    if (zp_clang.CXXMethod_isVirtual(function->cursor))
        return zp_decline(change, "`%s` is virtual, so its overrides would have to change too",
                          name);
    if (!zp_starts_with(symbol, "_Z")) return zp_decline(change, "`%s` may be called from C", name);
    /* Calls of these need not name them, and so cannot all be found. */
    if (zp_text_has_word_at(name, 0, "operator"))
        return zp_decline(change, "it is an operator's parameter");
    return function->kind != CXCursor_Constructor || change->fix->holds_for_any_caller ||
           zp_decline(change, "the proof does not cover every use of the constructor");
}

bool zp_plan_parameter(zp_change *change, zp_project *project, const zp_advice_list *advice) {
    const char *symbol = ecoprof_text(project->mine->profile, change->fix->callee);
    zp_translation_unit *home = change->units.items[0];
    const zp_syntax *tree = zp_project_tree(project, home);
    const zp_node *function = NULL;
    ZP_EACH_NODE(node, tree) {
        if (!function && zp_node_is_function(node) && has_symbol(node, symbol)) function = node;
    }
    if (!function) return zp_decline(change, "the function is a template, a lambda or a library's");
    survey self = {change,
                   project,
                   advice,
                   zp_clang_text(zp_clang.getCursorSpelling(function->cursor)),
                   identity_of(function->cursor),
                   identity_of(zp_clang.getCursorSemanticParent(function->cursor)),
                   .parameter_count = zp_clang.Cursor_getNumArguments(function->cursor)};
    change->name = (zp_stretch){function->stretch.source, function->at, function->at + 1};
    change->callee = zp_hash_text(self.name);
    bool is_local = zp_clang.getCursorLinkage(function->cursor) != CXLinkage_External &&
                    function->stretch.source == home->source;
    if (is_eligible(change, function, self.name, symbol) && survey_unit(&self, home) &&
        (is_local || survey_project(&self)) && !self.definition.source)
        zp_decline(change, "the definition of `%s` was not found", self.name);
    free((void *)self.seen.items);
    free((void *)self.declaring.items);
    free(self.name);
    return !change->refusal;
}

/* What the plans have in common. */
#include "patch/clang/change.h"

#include <ctype.h>

bool zp_decline(zp_change *change, const char *format, ...) {
    if (change->refusal) return false;
    va_list values;
    va_start(values, format);
    change->refusal = zp_format_list(format, values);
    va_end(values);
    return false;
}

bool zp_change_involve(zp_change *change, const zp_project *project, zp_translation_unit *unit) {
    for (size_t i = 0; i < change->units.count; i++)
        if (change->units.items[i] == unit) return true;
    ZP_PUSH(&change->units, unit);
    if (!unit->is_in_program && change->units.count > 1) return true;
    for (size_t i = 0; i < unit->files.count; i++) {
        const zp_source *file = unit->files.items[i];
        change->is_stale = zp_build_has_changed(project->mine->profile, file, change->copy.source);
        if (change->is_stale)
            return zp_decline(change, "%s has changed since the build", zp_base_name(file->path));
    }
    const char *name = zp_base_name(unit->source->path);
    if (unit->command->is_ambiguous)
        return zp_decline(change, "%s is compiled in more than one way", name);
    return !unit->first_error ||
           zp_decline(change, "libclang cannot parse %s: %s", name, unit->first_error);
}

/* #if, or an assert under NDEBUG, may hide a use that another build has. */
static bool has_hidden_use(const zp_syntax *tree, zp_stretch scope, const char *name) {
    zp_offsets uses = zp_syntax_find_word(tree, scope, name);
    bool is_hidden = false;
    for (size_t i = 0; i < uses.count; i++)
        is_hidden |= !zp_syntax_node_at(tree, scope.source, uses.items[i]);
    free(uses.items);
    return is_hidden;
}

static bool is_type_taken(const zp_syntax *tree, zp_stretch function, const char *name) {
    zp_offsets uses = zp_syntax_find_word(tree, function, "decltype");
    bool is_taken = false;
    for (size_t i = 0; i < uses.count; i++) {
        const char *text = function.source->text;
        size_t operand = uses.items[i] + strlen("decltype");
        operand += strspn(text + operand, "( \t\r\n");
        is_taken |= *name == '[' || zp_text_has_word_at(text, operand, name) ||
                    zp_text_has_word_at(text, operand, "auto");
    }
    free(uses.items);
    return is_taken;
}

bool zp_change_variable(zp_change *change, const zp_syntax *tree, const zp_node *declaration) {
    const zp_node *function = zp_node_function(declaration), *scope = zp_node_parent(declaration);
    if (!function || zp_clang.Cursor_hasVarDeclGlobalStorage(declaration->cursor) == 1)
        return zp_decline(change, "the variable is not a local one");
    if (zp_node_is_in_template(declaration))
        return zp_decline(change, "it is in a template, whose other instances are not proved");
    if (scope->kind == CXCursor_DeclStmt) scope = zp_node_parent(scope);
    change->variable =
        (zp_stretch){declaration->stretch.source, declaration->at, scope->stretch.end};
    char *name = zp_clang_text(zp_clang.getCursorSpelling(declaration->cursor));
    if (*name && !zp_node_is_written_out(declaration))
        zp_decline(change, "a macro declares `%s`", name);
    else if (has_hidden_use(tree, change->variable, name))
        zp_decline(change, "`%s` is also used in code that this build leaves out", name);
    else if (change->fix->kind != ZP_FIX_MOVE && is_type_taken(tree, function->stretch, name))
        zp_decline(change, "decltype may depend on the type of `%s`", name);
    free(name);
    return !change->refusal;
}

/* Whether the file has more of `T& name` than of `T &name`. */
static bool puts_ampersand_by_type(const char *text) {
    int votes = 0;
    for (const char *at = text; *at && (at = strchr(at + 1, '&'));) {
        if (at[1] == ' ' && (isalnum((unsigned char)at[-1]) || at[-1] == '>')) votes++;
        if (at[-1] == ' ' && isalpha((unsigned char)at[1]) && at - text > 1 &&
            !strchr("=,", at[-2]))
            votes--;
    }
    return votes > 0;
}

bool zp_change_to_reference(zp_change *change, const zp_node *declaration) {
    CXType type = zp_clang.getCanonicalType(zp_clang.getCursorType(declaration->cursor));
    const zp_source *source = declaration->stretch.source;
    if (type.kind != CXType_Record)
        return zp_decline(change, "it is not declared as an object of a class");
    if (!source || declaration->is_in_macro || declaration->at <= declaration->stretch.start)
        return zp_decline(change, "a macro declares it");
    if (!zp_clang.isConstQualifiedType(type))
        zp_insertions_add(&change->insertions,
                          (zp_insertion){source, declaration->stretch.start, "const "});
    size_t at = declaration->at;
    bool has_space = source->text[at - 1] == ' ', by_type = puts_ampersand_by_type(source->text);
    while (by_type && source->text[at - 1] == ' ') at--;
    zp_insertions_add(&change->insertions,
                      (zp_insertion){source, at, has_space || by_type ? "&" : " &"});
    return true;
}

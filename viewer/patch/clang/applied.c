/* Recognizes a fix in a source that has changed since the build, most likely by the patch itself.
 * A fix keeps the lines, but not the columns. */
#include "patch/clang/change.h"

static bool is_reference(CXCursor declaration) {
    CXType type = zp_clang.getCanonicalType(zp_clang.getCursorType(declaration));
    return type.kind == CXType_LValueReference;
}

/* Whether the statement or the loop's head around the node is on the line. */
static bool is_at(const zp_node *node, zp_stretch line) {
    for (const zp_node *outer; (outer = zp_node_parent(node)); node = outer) {
        if (outer->kind == CXCursor_CXXForRangeStmt)
            return zp_stretches_meet((zp_stretch){line.source, outer->stretch.start,
                                                  zp_node_last_child(outer)->stretch.start},
                                     line) &&
                   node->stretch.source == line.source;
        if (!zp_clang.isExpression(outer->kind)) break;
    }
    return zp_stretches_meet(node->stretch, line);
}

static bool has_fix(const zp_node *node, const zp_fix *fix, const ecoprof *profile,
                    zp_stretch line) {
    const char *variable = ecoprof_text(profile, fix->variable);
    if (fix->kind == ZP_FIX_VARIABLE)
        return (node->kind == CXCursor_VarDecl || node->kind == CXCursor_UnexposedDecl) &&
               is_reference(node->cursor) && (!*variable || zp_node_is_named(node, variable)) &&
               is_at(node, line);
    if (fix->kind == ZP_FIX_MOVE) {
        const zp_node *user = node->kind == CXCursor_DeclRefExpr ? zp_node_user(node) : NULL;
        return user && zp_node_is_named(user, "move") && zp_node_is_named(node, variable) &&
               is_at(node, line);
    }
    if (node->kind != CXCursor_CallExpr || !zp_stretches_meet(node->stretch, line)) return false;
    CXCursor callee = zp_clang.getCursorReferenced(node->cursor);
    char *name = zp_clang_text(zp_clang.getCursorSpelling(callee));
    char *mangled = zp_format("%zu%s", strlen(name), name);
    bool is_callee = strstr(ecoprof_text(profile, fix->callee), mangled) &&
                     !zp_clang.CXXConstructor_isCopyConstructor(callee);
    free(mangled);
    free(name);
    return is_callee && is_reference(zp_clang.Cursor_getArgument(callee, fix->parameter));
}

bool zp_change_is_applied(const zp_change *change, zp_project *project) {
    zp_translation_unit *unit = zp_project_unit_with(project, change->copy.source);
    if (!unit) return false;
    const zp_syntax *tree = zp_project_tree(project, unit);
    zp_stretch line = zp_source_place(change->copy.source, change->fix->line, 0);
    ZP_EACH_NODE(node, tree) {
        if (has_fix(node, change->fix, project->mine->profile, line)) return true;
    }
    return false;
}

/* The plans for changes inside one function: a local becomes a reference, or is moved. */
#include "patch/clang/change.h"

#define NOT_FOUND "the copy is in a macro, or is not written out where it is made"

static bool is_variable(const zp_node *node) {
    return node->kind == CXCursor_VarDecl ||
           (node->kind == CXCursor_UnexposedDecl &&
            zp_node_parent(node) && /* a structured binding */
            zp_node_parent(node)->kind != CXCursor_UnexposedDecl && zp_node_function(node));
}

/* The compiler puts a loop variable's copy anywhere in the head of its loop. */
static zp_stretch stretch_of_copy(const zp_node *variable) {
    const zp_node *loop = zp_node_parent(variable);
    if (!loop || loop->kind != CXCursor_CXXForRangeStmt) return variable->stretch;
    return (zp_stretch){loop->stretch.source, loop->stretch.start,
                        zp_node_last_child(loop)->stretch.start};
}

static bool is_plain_copy(const zp_node *variable) {
    ZP_EACH_DESCENDANT(child, variable) {
        if (zp_node_parent(child) != variable || !zp_clang.isExpression(child->kind)) continue;
        const zp_node *value = zp_node_core(child);
        if (value->kind == CXCursor_CallExpr && value->descendant_count &&
            value[1].kind != CXCursor_TypeRef && value[1].kind != CXCursor_NamespaceRef &&
            zp_clang.CXXConstructor_isCopyConstructor(zp_clang.getCursorReferenced(value->cursor)))
            return true;
    }
    return false;
}

bool zp_plan_variable(zp_change *change, const zp_syntax *tree, const char *variable) {
    const zp_node *found = NULL;
    ZP_EACH_NODE(node, tree) {
        if (is_variable(node) && zp_stretches_meet(stretch_of_copy(node), change->copy) &&
            (node->kind != CXCursor_VarDecl || !*variable || zp_node_is_named(node, variable)))
            found = node;
    }
    if (!found) return zp_decline(change, NOT_FOUND);
    if (!zp_change_variable(change, tree, found)) return false;
    const zp_node *statement = zp_node_parent(found);
    if (statement->kind == CXCursor_DeclStmt &&
        statement->descendant_count != found->descendant_count + 1)
        return zp_decline(change, "its declaration has other variables too");
    if (!is_plain_copy(found))
        return zp_decline(
            change, "its value is converted or is a temporary, which a reference would not spare");
    return zp_change_to_reference(change, found);
}

/* The whole expression or declaration around the place, within the innermost function. */
static const zp_node *find_statement(const zp_syntax *tree, zp_stretch place) {
    const zp_node *found = NULL;
    ZP_EACH_NODE(node, tree) {
        if (!zp_stretches_meet(node->stretch, place)) continue;
        if (node->kind == CXCursor_CompoundStmt)
            found = NULL;
        else if (!found && (zp_clang.isExpression(node->kind) || node->kind == CXCursor_VarDecl))
            found = node;
    }
    return found;
}

static const zp_node *find_declaration(const zp_node *use) {
    const zp_node *function = zp_node_function(use);
    unsigned at = 0;
    zp_clang.getFileLocation(zp_clang.getCursorLocation(zp_clang.getCursorReferenced(use->cursor)),
                             NULL, NULL, NULL, &at);
    if (!function) return NULL;
    ZP_EACH_DESCENDANT(node, function) {
        if ((node->kind == CXCursor_VarDecl || node->kind == CXCursor_ParmDecl) && node->at == at)
            return node;
    }
    return NULL;
}

static bool can_be_moved(const zp_node *declaration) {
    CXType type = zp_clang.getCanonicalType(zp_clang.getCursorType(declaration->cursor));
    return type.kind == CXType_Record && !zp_clang.isConstQualifiedType(type);
}

bool zp_plan_move(zp_change *change, const zp_syntax *tree, const char *variable) {
    const zp_node *statement = find_statement(tree, change->copy), *use = NULL;
    if (!statement) return zp_decline(change, NOT_FOUND);
    ZP_EACH_DESCENDANT(node, statement) {
        if (node->kind != CXCursor_DeclRefExpr || !zp_node_is_named(node, variable)) continue;
        /* Another compiler may evaluate them in another order. */
        if (use && use->at != node->at)
            return zp_decline(change, "its statement uses `%s` twice", variable);
        use = node;
    }
    if (!use) return zp_decline(change, NOT_FOUND);
    if (!zp_node_is_written_out(use)) return zp_decline(change, "it is in a macro");
    const zp_node *declaration = find_declaration(use), *user = zp_node_user(use);
    if (!declaration || !can_be_moved(declaration))
        return zp_decline(change, "`%s` is const, or is not the function's own", variable);
    if (!zp_change_variable(change, tree, declaration)) return false;
    if (user->kind != CXCursor_CallExpr && user->kind != CXCursor_InitListExpr)
        return zp_decline(change, "it is not `%s` as a whole that is passed on", variable);
    if (user->kind == CXCursor_CallExpr)
        change->callee =
            zp_clang_hash(zp_clang.getCursorUSR(zp_clang.getCursorReferenced(user->cursor)));
    change->name = (zp_stretch){use->stretch.source, use->at, use->at + strlen(variable)};
    zp_insertions_add(&change->insertions,
                      (zp_insertion){change->name.source, change->name.start, "std::move("});
    zp_insertions_add(&change->insertions,
                      (zp_insertion){change->name.source, change->name.end, ")"});
    return true;
}

/* Parses with libclang, and flattens its cursors into nodes. */
#include "patch/clang/syntax.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    zp_syntax *tree;
    zp_texts *sources;
    zp_map file_numbers; /* a CXFile -> 1 + an index of the tree's files */
    size_t parent;       /* an index of nodes; SIZE_MAX at the top */
} flattener;

static void add_file(CXFile file, CXSourceLocation *includers, unsigned depth, CXClientData data) {
    (void)includers, (void)depth;
    flattener *self = data;
    if (zp_clang.Location_isInSystemHeader(
            zp_clang.getLocationForOffset(self->tree->parsed, file, 0)))
        return;
    char *name = zp_clang_text(zp_clang.getFileName(file));
    const zp_source *source = zp_source_open(self->sources, name);
    free(name);
    if (!source || zp_source_list_has(&self->tree->files, source)) return;
    ZP_PUSH(&self->tree->files, source);
    ZP_PUSH(&self->tree->handles, file);
}

/* Later versions give one file several handles, so it is known by its name. */
static const zp_source *source_of(flattener *self, CXFile file) {
    if (!file) return NULL;
    const zp_source_list *files = &self->tree->files;
    uint32_t *number = zp_map_at(&self->file_numbers, (uintptr_t)file);
    if (!*number) {
        char *name = zp_clang_text(zp_clang.getFileName(file));
        const zp_source *source = zp_source_open(self->sources, name);
        free(name);
        for (*number = 1; *number <= files->count && files->items[*number - 1] != source;)
            ++*number;
    }
    return *number <= files->count ? files->items[*number - 1] : NULL;
}

static unsigned offset_of(CXSourceLocation location, CXFile *file) {
    unsigned offset = 0;
    zp_clang.getExpansionLocation(location, file, NULL, NULL, &offset);
    return offset;
}

static enum CXChildVisitResult add_node(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    flattener *self = data;
    CXSourceLocation location = zp_clang.getCursorLocation(cursor);
    if (self->parent == SIZE_MAX && zp_clang.Location_isInSystemHeader(location))
        return CXChildVisit_Continue;
    CXSourceRange extent = zp_clang.getCursorExtent(cursor);
    CXFile file = NULL;
    unsigned at = 0, expanded_at = offset_of(location, &file);
    zp_clang.getFileLocation(location, NULL, NULL, NULL, &at);
    size_t index = self->tree->nodes.count, outer = self->parent;
    zp_node node = {
        .cursor = cursor,
        .kind = zp_clang.getCursorKind(cursor),
        .stretch = {source_of(self, file), offset_of(zp_clang.getRangeStart(extent), NULL),
                    offset_of(zp_clang.getRangeEnd(extent), NULL)},
        .at = at,
        .is_in_macro = at != expanded_at,
        .parent_distance = outer == SIZE_MAX ? 0 : index - outer,
    };
    ZP_PUSH(&self->tree->nodes, node);
    self->parent = index;
    zp_clang.visitChildren(cursor, add_node, self);
    self->parent = outer;
    self->tree->nodes.items[index].descendant_count = self->tree->nodes.count - index - 1;
    return CXChildVisit_Continue;
}

static void count_complaints(zp_syntax *tree) {
    tree->complaint_count = zp_clang.getNumDiagnostics(tree->parsed);
    for (unsigned i = 0; i < tree->complaint_count && !tree->first_error; i++) {
        CXDiagnostic complaint = zp_clang.getDiagnostic(tree->parsed, i);
        if (zp_clang.getDiagnosticSeverity(complaint) >= CXDiagnostic_Error)
            tree->first_error = zp_clang_text(zp_clang.getDiagnosticSpelling(complaint));
        zp_clang.disposeDiagnostic(complaint);
    }
}

typedef ZP_ARRAY(struct CXUnsavedFile) changed_files;

static changed_files apply(const zp_insertions *insertions) {
    changed_files files = {0};
    for (size_t i = 0; i < insertions->count; i++) {
        const zp_source *source = insertions->items[i].source;
        if (i && source == insertions->items[i - 1].source) continue;
        char *text = NULL;
        size_t size = 0;
        FILE *out = open_memstream(&text, &size);
        if (!out) continue;
        zp_insertions_write(insertions, (zp_stretch){source, 0, source->size_bytes}, out);
        if (fclose(out) == 0) ZP_PUSH(&files, (struct CXUnsavedFile){source->path, text, size});
    }
    return files;
}

static CXTranslationUnit parse(CXIndex index, const zp_source *source, const zp_command *command,
                               const zp_insertions *insertions) {
    /* Warnings are asked for so that a change which adds one is noticed: the build may have
     * -Werror. */
    static const char *const always[] = {"-xc++", "-Wall", "-Wextra", "-ferror-limit=0"};
    ZP_ARRAY(const char *) words = {0};
    for (size_t i = 0; i < ZP_COUNT_OF(always); i++) ZP_PUSH(&words, always[i]);
    for (size_t i = 0; i < command->flags.count; i++) ZP_PUSH(&words, command->flags.items[i]);
    changed_files files = apply(insertions);
    CXTranslationUnit parsed = NULL;
    zp_clang.parseTranslationUnit2(index, source->path, words.items, (int)words.count, files.items,
                                   files.count, CXTranslationUnit_KeepGoing, &parsed);
    for (size_t i = 0; i < files.count; i++) free((char *)files.items[i].Contents);
    free(files.items);
    free((void *)words.items);
    return parsed;
}

zp_syntax zp_syntax_parse(CXIndex index, zp_texts *sources, const zp_source *source,
                          const zp_command *command, const zp_insertions *insertions) {
    /* The flags are relative to the build's folder. If that is gone, they may do without. */
    int home = open(".", O_PATH | O_CLOEXEC);
    bool has_left = home >= 0 && chdir(command->folder) == 0;
    zp_syntax tree = {.parsed = parse(index, source, command, insertions)};
    if (tree.parsed) {
        flattener self = {&tree, sources, .parent = SIZE_MAX};
        zp_clang.getInclusions(tree.parsed, add_file, &self);
        zp_clang.visitChildren(zp_clang.getTranslationUnitCursor(tree.parsed), add_node, &self);
        zp_map_free(&self.file_numbers);
        count_complaints(&tree);
    }
    bool is_lost = has_left && fchdir(home) != 0;
    if (!tree.first_error && (is_lost || !tree.parsed))
        tree.first_error = zp_format("libclang gave up");
    if (home >= 0) close(home);
    return tree;
}

void zp_syntax_free(zp_syntax *tree) {
    if (tree->parsed) zp_clang.disposeTranslationUnit(tree->parsed);
    free(tree->nodes.items);
    free((void *)tree->files.items);
    free((void *)tree->handles.items);
    free(tree->first_error);
    *tree = (zp_syntax){0};
}

bool zp_source_list_has(const zp_source_list *list, const zp_source *source) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == source) return true;
    return false;
}

const zp_node *zp_node_parent(const zp_node *node) {
    return node->parent_distance ? node - node->parent_distance : NULL;
}

const zp_node *zp_node_last_child(const zp_node *node) {
    if (!node->descendant_count) return NULL;
    const zp_node *last = node + node->descendant_count;
    while (zp_node_parent(last) != node) last = zp_node_parent(last);
    return last;
}

static bool is_wrapping(const zp_node *node) {
    return node->kind == CXCursor_UnexposedExpr || node->kind == CXCursor_ParenExpr;
}

const zp_node *zp_node_user(const zp_node *node) {
    do node = zp_node_parent(node);
    while (node && is_wrapping(node));
    return node;
}

const zp_node *zp_node_core(const zp_node *node) {
    while (is_wrapping(node) && zp_node_last_child(node) == node + 1) node++;
    return node;
}

bool zp_node_is_function(const zp_node *node) {
    return node->kind == CXCursor_FunctionDecl || node->kind == CXCursor_CXXMethod ||
           node->kind == CXCursor_Constructor || node->kind == CXCursor_Destructor ||
           node->kind == CXCursor_ConversionFunction || node->kind == CXCursor_FunctionTemplate;
}

const zp_node *zp_node_function(const zp_node *node) {
    do node = zp_node_parent(node);
    while (node && !zp_node_is_function(node) && node->kind != CXCursor_LambdaExpr);
    return node;
}

bool zp_node_is_named(const zp_node *node, const char *name) {
    return zp_clang_hash(zp_clang.getCursorSpelling(node->cursor)) == zp_hash_text(name);
}

bool zp_node_is_written_out(const zp_node *node) {
    const zp_source *source = node->stretch.source;
    if (!source || node->is_in_macro || node->at >= source->size_bytes) return false;
    char *name = zp_clang_text(zp_clang.getCursorSpelling(node->cursor));
    bool is_there = *name == '[' ? source->text[node->at] == '[' /* a structured binding */
                                 : zp_text_has_word_at(source->text, node->at, name);
    free(name);
    return is_there;
}

static bool is_template(enum CXCursorKind kind) {
    return kind == CXCursor_FunctionTemplate || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_ClassTemplatePartialSpecialization;
}

static bool is_generic_lambda(const zp_node *node) {
    if (node->kind != CXCursor_LambdaExpr) return false;
    ZP_EACH_DESCENDANT(child, node) {
        if (child->kind != CXCursor_ParmDecl || zp_node_parent(child) != node) continue;
        CXType type = zp_clang.getCanonicalType(zp_clang.getCursorType(child->cursor));
        char *name = zp_clang_text(zp_clang.getTypeSpelling(type));
        bool is_open = strstr(name, "type-parameter-") || zp_text_has_word(name, "auto");
        free(name);
        if (is_open) return true;
    }
    return false;
}

bool zp_node_is_in_template(const zp_node *node) {
    for (; node; node = zp_node_parent(node)) {
        if (is_template(node->kind) || is_generic_lambda(node)) return true;
        if (!zp_node_is_function(node)) continue;
        if (is_template(
                zp_clang.getCursorKind(zp_clang.getSpecializedCursorTemplate(node->cursor))))
            return true;
        /* A member may be defined outside its class. */
        for (CXCursor scope = node->cursor; scope.kind < CXCursor_FirstRef;
             scope = zp_clang.getCursorSemanticParent(scope))
            if (is_template(scope.kind)) return true;
    }
    return false;
}

zp_offsets zp_syntax_find_word(const zp_syntax *tree, zp_stretch stretch, const char *word) {
    zp_offsets offsets = {0};
    for (size_t i = 0; i < tree->files.count; i++) {
        if (tree->files.items[i] != stretch.source) continue;
        CXFile file = tree->handles.items[i];
        CXToken *tokens = NULL;
        unsigned count = 0;
        zp_clang.tokenize(
            tree->parsed,
            zp_clang.getRange(zp_clang.getLocationForOffset(tree->parsed, file, stretch.start),
                              zp_clang.getLocationForOffset(tree->parsed, file, stretch.end)),
            &tokens, &count);
        for (unsigned k = 0; k < count; k++) {
            size_t at = offset_of(zp_clang.getTokenLocation(tree->parsed, tokens[k]), NULL);
            if (at < stretch.source->size_bytes &&
                zp_text_has_word_at(stretch.source->text, at, word))
                ZP_PUSH(&offsets, at);
        }
        zp_clang.disposeTokens(tree->parsed, tokens, count);
    }
    return offsets;
}

const zp_node *zp_syntax_node_at(const zp_syntax *tree, const zp_source *source, size_t at) {
    ZP_EACH_NODE(node, tree) {
        if (node->stretch.source == source && node->at == at) return node;
    }
    return NULL;
}

/* The syntax tree of one translation unit, without what system headers declare.
 *
 * The nodes are one array, each followed by its descendants, so a search is a loop. */
#ifndef ZP_PATCH_CLANG_SYNTAX_H
#define ZP_PATCH_CLANG_SYNTAX_H

#include "patch/clang/library.h"
#include "patch/sources/build.h"

typedef struct zp_node {
    CXCursor cursor;
    enum CXCursorKind kind;
    zp_stretch stretch;
    size_t at;        /* the offset of its name */
    bool is_in_macro; /* in a macro's argument. What its body makes has `at` on the macro's name */
    uint32_t parent_distance, descendant_count;
} zp_node;

typedef ZP_ARRAY(const zp_source *) zp_source_list;

typedef struct {
    CXTranslationUnit parsed; /* NULL if it could not be parsed at all */
    ZP_ARRAY(zp_node) nodes;
    zp_source_list files;     /* all that it includes but system headers, and itself */
    ZP_ARRAY(CXFile) handles; /* of those */
    unsigned complaint_count; /* errors and warnings */
    char *first_error;        /* or NULL */
} zp_syntax;

/* Parses `source` with the flags of `command`, as if the insertions had been made. Offsets are then
 * those of the changed text. */
zp_syntax zp_syntax_parse(CXIndex index, zp_texts *sources, const zp_source *source,
                          const zp_command *command, const zp_insertions *insertions);
void zp_syntax_free(zp_syntax *tree);

bool zp_source_list_has(const zp_source_list *list, const zp_source *source);

#define ZP_EACH_NODE(node, tree)                                                                   \
    for (const zp_node *node = (tree)->nodes.items;                                                \
         node && node < (tree)->nodes.items + (tree)->nodes.count; node++)
#define ZP_EACH_DESCENDANT(node, top)                                                              \
    for (const zp_node *node = (top) + 1; node <= (top) + (top)->descendant_count; node++)

/* Each gives NULL if there is none. */
const zp_node *zp_node_parent(const zp_node *node);
const zp_node *zp_node_last_child(const zp_node *node);
/* The nearest ancestor that is more than brackets or something implicit. */
const zp_node *zp_node_user(const zp_node *node);
/* The innermost function or lambda around it. */
const zp_node *zp_node_function(const zp_node *node);

/* The expression without the brackets and implicit nodes around it. */
const zp_node *zp_node_core(const zp_node *node);
bool zp_node_is_function(const zp_node *node);
bool zp_node_is_named(const zp_node *node, const char *name);
/* Whether its name stands in the file itself, with no macro involved. */
bool zp_node_is_written_out(const zp_node *node);
bool zp_node_is_in_template(const zp_node *node);

/* The offsets in the stretch at which `word` is a token: not in a comment or a string, but also
 * where #if or a macro drops it. */
typedef ZP_ARRAY(size_t) zp_offsets;
zp_offsets zp_syntax_find_word(const zp_syntax *tree, zp_stretch stretch, const char *word);
/* The first node whose name is at that offset, or NULL. */
const zp_node *zp_syntax_node_at(const zp_syntax *tree, const zp_source *source, size_t at);

#endif

/* The user's translation units as libclang sees them, each parsed when first needed. */
#ifndef ZP_PATCH_CLANG_PROJECT_H
#define ZP_PATCH_CLANG_PROJECT_H

#include "analysis/costs/selection.h"
#include "patch/clang/syntax.h"

/* A call of one of the user's functions, in terms that a fix elsewhere does not change. */
typedef struct {
    uint64_t name, type; /* hashes */
    unsigned line;       /* of the function called */
    bool is_const;
} zp_call;

typedef ZP_ARRAY(zp_call) zp_calls;

typedef struct {
    const zp_source *source;
    const zp_command *command; /* perhaps another file's, with which it may not compile */
    bool is_in_program;
    zp_syntax tree; /* empty unless it was used of late */
    unsigned last_use;

    /* Of the tree, but kept for good. */
    zp_source_list files;
    zp_calls calls;
    unsigned complaint_count;
    char *first_error;
} zp_translation_unit;

typedef struct {
    const zp_selection *mine;
    char *folder; /* the working folder */
    zp_texts *sources;
    zp_commands recorded, listed; /* in the profile, and in compile_commands.json */
    CXIndex index;
    ZP_ARRAY(zp_translation_unit *) units;
    unsigned use_count;
} zp_project;

zp_project zp_project_open(const zp_selection *mine, const char *folder, zp_texts *sources);
void zp_project_close(zp_project *project);

/* The unit whose main file that is. Without flags of its own it has those of `lender`. */
zp_translation_unit *zp_project_unit(zp_project *project, const zp_source *source,
                                     const zp_command *lender);
/* A unit with its own flags that is or includes `source`, or NULL. */
zp_translation_unit *zp_project_unit_with(zp_project *project, const zp_source *source);
/* Its nodes last until a few other units have been used. */
const zp_syntax *zp_project_tree(zp_project *project, zp_translation_unit *unit);

/* Leaves out copies and moves, which are what a fix changes. Free the items. */
zp_calls zp_calls_in(const zp_syntax *tree);

#endif

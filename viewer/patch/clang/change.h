/* A change is one fix, worked out in the source. It is planned from the tree, and then tried: each
 * unit that it bears on is compiled in memory with the change made. */
#ifndef ZP_PATCH_CLANG_CHANGE_H
#define ZP_PATCH_CLANG_CHANGE_H

#include "analysis/advice/advice.h"
#include "patch/clang/project.h"

typedef struct {
    const zp_fix *fix;
    zp_stretch copy; /* where the fix says that the copy is */
    zp_insertions insertions;
    ZP_ARRAY(zp_translation_unit *) units; /* the first is one that has the copy */

    /* The variable that is moved or becomes a reference, from its name to the end of its scope. */
    zp_stretch variable;
    /* The name that is moved, or that of the function whose parameter changes. */
    zp_stretch name;
    uint64_t callee; /* a hash of what took the moved copy, or of that function's name */

    char *refusal; /* why it is not made, to follow "because"; or NULL */
    bool is_stale; /* the reason is a file that has changed since the build */
} zp_change;

/* Each plan fills the change, or refuses it and returns false. */
bool zp_plan_variable(zp_change *change, const zp_syntax *tree, const char *variable);
bool zp_plan_move(zp_change *change, const zp_syntax *tree, const char *variable);
bool zp_plan_parameter(zp_change *change, zp_project *project, const zp_advice_list *advice);

/* applied.c: whether a source that has changed since the build now has the fix. */
bool zp_change_is_applied(const zp_change *change, zp_project *project);

/* trial.c: refuses those that would not compile, would not help, or would change what is called. */
void zp_changes_try(zp_project *project, zp_change *changes, size_t count);

/* For the plans, in change.c. Each returns false if the change is refused. */

bool zp_decline(zp_change *change, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds the unit to those that are tried. One of the program's must be as it was built. */
bool zp_change_involve(zp_change *change, const zp_project *project, zp_translation_unit *unit);
/* Checks what a proof of one instance, in one build, cannot show of a variable or parameter. */
bool zp_change_variable(zp_change *change, const zp_syntax *tree, const zp_node *declaration);
bool zp_change_to_reference(zp_change *change, const zp_node *declaration);

#endif

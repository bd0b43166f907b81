/* Advice: what to change in the source, and what that would save.
 *
 * A finder looks for one family of advice. It adds each piece, and claims the costs that the change
 * would do away with, stack by stack. No cost is given out twice: where claims overlap, a proven
 * fix is served first and then the larger saving. What is left is ranked, and advice that saves
 * under 1% of everything is dropped. To add a finder, declare it below and list it in advice.c. */
#ifndef ZP_ANALYSIS_ADVICE_ADVICE_H
#define ZP_ANALYSIS_ADVICE_ADVICE_H

#include "analysis/costs/selection.h"
#include "containers/array.h"

#define ZP_ADVICE_KINDS(X)                                                                         \
    X(REFERENCE, "reference")                                                                      \
    X(MOVE, "move")                                                                                \
    X(RESERVE, "reserve")                                                                          \
    X(REUSE, "reuse")                                                                              \
    X(SHRINK, "shrink")                                                                            \
    X(LOCK, "lock")

#define ZP_ADVICE_KIND_ID(id, name) ZP_ADVICE_##id,
typedef enum { ZP_ADVICE_KINDS(ZP_ADVICE_KIND_ID) } zp_advice_kind;

const char *zp_advice_kind_name(zp_advice_kind kind);

typedef struct {
    int64_t allocs, bytes, cpu_ns;
} zp_saving;

static inline void zp_saving_add(zp_saving *sum, zp_saving part) {
    sum->allocs += part.allocs;
    sum->bytes += part.bytes;
    sum->cpu_ns += part.cpu_ns;
}

typedef enum {
    ZP_FIX_NONE,
    ZP_FIX_VARIABLE,  /* the local or loop variable that the copy initializes becomes `const &` */
    ZP_FIX_PARAMETER, /* the parameter that the copy is passed as becomes `const &` */
    ZP_FIX_MOVE,      /* the copy's source goes into std::move */
} zp_fix_kind;

/* A change that the compiler has proved to keep the program's meaning, for any input. What a run
 * happened to do is never a fix. --patch finds the copy in the source, and may still decline. */
typedef struct {
    zp_fix_kind kind;
    ecoprof_string file; /* with line and column, where debug information puts the copy */
    uint32_t line, column;
    ecoprof_string variable; /* the variable's, the parameter's or the moved source's name, or 0 */
    ecoprof_string callee;   /* for a parameter: its function's linkage name */
    uint32_t parameter;      /* and its position in the source, from 0 and without `this` */
    /* The parameter's proof holds whatever is passed, and not just for this call's argument. */
    bool holds_for_any_caller;
} zp_fix;

typedef struct {
    zp_advice_kind kind;
    ecoprof_id place; /* the frame where the cost arises: a group of the advisor's `clauses` */
    /* What to change and where, in whole sentences with code in `backquotes`. The place and the
     * saving are printed beside it. The list frees it. */
    char *text;
    int64_t elements;  /* for `reserve`; otherwise 0 */
    bool rests_on_run; /* another input might need what this run did not */
    zp_fix fix;

    zp_saving saves;    /* the sum of its claims, which the list works out */
    int64_t held_bytes; /* for `shrink`: by how much the heap's peak would fall */
    int64_t wait_ns;    /* for `lock`: how long other threads waited */
    bool is_estimate;   /* its allocations come from light mode's samples; the list sets it */
} zp_advice;

typedef struct {
    zp_advice *items; /* best first */
    size_t count;
    zp_saving total;        /* what the run cost, without zprof's own time */
    ZP_ARRAY(zp_fix) fixes; /* all that are proved, however little they save */
} zp_advice_list;

/* `mine` charges library cost to the user's code, as a report's does. */
zp_advice_list zp_advise(const zp_selection *mine);
/* Keeps the best `count`, or all if that is 0. */
void zp_advice_list_cut(zp_advice_list *list, size_t count);
void zp_advice_list_free(zp_advice_list *list);

/* For finders */

typedef struct {
    const zp_selection *mine;
    const ecoprof *profile;
    /* Each stack's clause as in "Your lines", or 0 if that is not in the user's source. */
    zp_groups clauses;
    zp_saving total;
    struct zp_findings *findings;
} zp_advisor;

/* The stack's own costs, in the rows that the selection keeps. The first call sums them all. */
zp_saving zp_advisor_cost(const zp_advisor *advisor, ecoprof_id stack);

/* Returns a number for the claims, which is never 0. Advice whose place is 0 is dropped later. */
uint32_t zp_advice_add(zp_advisor *advisor, zp_advice advice);
/* The advice as added, for a finder that words it last. The next zp_advice_add may move it. */
zp_advice *zp_advice_at(zp_advisor *advisor, uint32_t advice);
/* Following the advice would save `part` of the stack's own costs. */
void zp_advice_claim(zp_advisor *advisor, uint32_t advice, ecoprof_id stack, zp_saving part);

/* The finders */

void zp_find_needless_copies(zp_advisor *advisor);
void zp_find_lock_holders(zp_advisor *advisor);
void zp_find_storage_advice(zp_advisor *advisor);

/* Whether many vectors hold much of the heap, and no snapshot shows how full they are. With
 * `only_reserved`, those that grew by themselves do not count. */
bool zp_shrink_needs_snapshot(const zp_selection *mine, bool only_reserved);

#endif

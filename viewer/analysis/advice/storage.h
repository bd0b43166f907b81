/* Where the user's code gets storage: a call of a standard container's member, or of an allocator.
 * The finders of `reserve`, `reuse` and `shrink` start from these.
 *
 *   parse:12 > vector::push_back > vector::_M_realloc_insert > operator new     its storage
 *                                                            > __relocate_a     moving the elements
 *                                                            > construct        the new element
 *   '-------- a call ----------'
 *
 * The calls that one function makes on one variable are a *buffer*. Only the first two of the
 * stacks above belong to it, since a larger capacity would not spare the third. */
#ifndef ZP_ANALYSIS_ADVICE_STORAGE_H
#define ZP_ANALYSIS_ADVICE_STORAGE_H

#include "analysis/advice/advice.h"
#include "analysis/advice/library_calls.h"
#include "analysis/memory/sizes.h"
#include "analysis/source/body.h"

typedef struct {
    ecoprof_id frame, place; /* the caller's, and its clause */
    zp_store store;
    zp_call_effect effect;
    const char *member; /* as the source has it; NULL if it was inlined without a trace */
    zp_saving costs;
    ecoprof_id first_stack; /* of those with a cost */
    uint32_t next_call;     /* of its buffer */
} zp_storage_call;

typedef struct {
    char *name;                     /* as in zp_body_object; NULL if the source does not show it */
    uint32_t first_call, main_call; /* the main one allocates most */
    zp_body body;                   /* at the main call */
    size_t declaration;             /* in that body, if it is a local container; or 0 */
} zp_buffer_use;

typedef struct {
    zp_advisor *advisor;
    ZP_ARRAY(zp_storage_call) calls; /* from 1 */
    ZP_ARRAY(zp_buffer_use) buffers; /* those that cost enough to matter */
    zp_groups storage;               /* each stack's call, unless it only moves elements; or 0 */
    ecoprof_id *next_stacks;         /* of the same call */
    zp_sizes sizes;                  /* by call */
    int64_t peak_bytes;              /* of the heap */
} zp_storage;

#define ZP_FOR_CALLS(call, storage, buffer)                                                        \
    for (const zp_storage_call *call = &(storage)->calls.items[(buffer)->first_call];              \
         (call) != (storage)->calls.items; (call) = &(storage)->calls.items[(call)->next_call])

#define ZP_FOR_STACKS(stack, storage, call)                                                        \
    for (ecoprof_id stack = (call)->first_stack; (stack); (stack) = (storage)->next_stacks[stack])

/* The name of what the call is made on, for free(), or NULL. `body` is at its frame. */
char *zp_storage_name(const zp_storage_call *call, const zp_body *body);
/* "`name`", or else "A vector here" or the like. For free(). */
char *zp_storage_subject(const char *name, zp_store store);
/* "`name.code`", or else "`code`". For free(). */
char *zp_storage_member(const char *name, const char *code);

/* Shares, from 0 to 1. */
typedef struct {
    double allocs, bytes, cpu;
} zp_shares;

/* A sum of claims. It keeps the fractions, so that many small claims add up exactly. */
typedef struct {
    zp_advisor *advisor;
    uint32_t advice;
    double allocs, bytes, cpu_ns;
} zp_claimant;

void zp_claim_shares(zp_claimant *claimant, ecoprof_id stack, zp_shares shares);

/* Each of these says whether it gave advice. The first gives none that saves less than
 * `least_share` of the buffer's allocations. */
bool zp_advise_reserve(const zp_storage *storage, const zp_buffer_use *buffer, double least_share);
bool zp_advise_reuse(const zp_storage *storage, const zp_buffer_use *buffer);
void zp_advise_shrink(const zp_storage *storage);

#endif

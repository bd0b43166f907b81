/* Which memory each instruction of a function may point to and write, before any optimization.
 *
 * The answers hold for the whole function, whatever the order of its instructions, and err towards
 * too many places. Beside the places of summary.h a function has its own: one for each variable
 * whose address is used, and one for what each call allocates. If there are too many, some share.
 * A function is worked out when it is first asked for, with all that it calls. */
#ifndef ZP_PASS_EFFECTS_EFFECTS_H
#define ZP_PASS_EFFECTS_EFFECTS_H

#include "containers/array.h"
#include "containers/map.h"
#include "summary.h"
#include "value_types.h"

typedef unsigned __int128 zp_places;
#define ZP_PLACE_COUNT 128
#define ZP_OWN_PLACES (~(zp_places)UINT32_MAX)

static inline unsigned zp_first_place(zp_places places) {
    return (uint64_t)places ? __builtin_ctzll(places) : 64 + __builtin_ctzll(places >> 64);
}

#define ZP_EACH_PLACE(at, places)                                                                  \
    for (zp_places left = (places), at; left && (at = zp_first_place(left), true); left &= left - 1)

typedef struct {
    zp_places of_kind[ZP_WRITE_KINDS];
} zp_writes;

/* What is written by a store to a field of the user's class, of either kind. */
#define ZP_FIELD_WRITES(of_kind) ((of_kind)[ZP_WRITE_FIELD] | (of_kind)[ZP_WRITE_NUMBERS])

/* A member of an argument's object that owns all that it reaches, and so is apart from the others.
 * Like an argument it has two places, from `at`. */
typedef struct {
    unsigned argument, at;
    LLVMTypeRef class;
    uint64_t offset_bytes;
} zp_member;
#define ZP_MEMBER_LIMIT 12

typedef struct {
    zp_places places;
    /* A *slot* is a variable whose address is not used. It stands for the values in it. */
    bool is_slot;
    unsigned store_count;
    LLVMValueRef stored;
} zp_value;

typedef struct {
    LLVMValueRef instruction;
    struct zp_body *callee; /* for a call of a function */
    zp_places fresh;
    bool copies_no_pointers; /* it is a memcpy of numbers */
} zp_step;

typedef struct zp_body {
    LLVMValueRef function;
    zp_summary summary;
    bool has_contract; /* then the rest is empty */
    bool is_unseen, is_system;

    ZP_ARRAY(zp_step) steps; /* the instructions that matter */
    ZP_ARRAY(zp_value) values;
    zp_map value_numbers, step_numbers; /* the second is filled by zp_step_of */
    zp_places *holds;  /* for each place, those that it has been made to point to */
    zp_places objects; /* those of arguments and members, which point to the next place anyway */
    zp_places heap;    /* its own places that are no variables */
    zp_writes writes;
    uint32_t new_objects; /* arguments that point to nothing yet: a result, a constructor's this */
    ZP_ARRAY(zp_member) members;
    unsigned variable_count, place_count;
    bool shares_places; /* it has run out, so one may stand for two things */

    ZP_ARRAY(struct zp_body *) callers;
    bool is_queued, has_changed;
    uint32_t visit; /* for the use of any search */
} zp_body;

typedef struct {
    zp_unit *unit;
    zp_holdings holdings;
    zp_map body_numbers;
    ZP_ARRAY(zp_body *) bodies, queue;
    uint32_t visit;
    bool lends_stream_buffer; /* see stream_buffers.h */
} zp_effects;

zp_effects zp_effects_of(zp_unit *unit);
zp_body *zp_body_of(zp_effects *effects, LLVMValueRef function);
void zp_effects_free(zp_effects *effects);

/* The places that `value` may point to. */
zp_places zp_places_of(const zp_body *body, LLVMValueRef value);
/* Those of its variables and of what it allocates. */
zp_places zp_own_places(const zp_body *body);
/* `places`, and all that can be reached from them. */
zp_places zp_reach(const zp_body *body, zp_places places);
/* What `value` is, behind casts and behind variables that are set only once. */
LLVMValueRef zp_origin_of(const zp_body *body, LLVMValueRef value);

/* NULL for an instruction that touches no place. */
const zp_step *zp_step_of(zp_body *body, LLVMValueRef instruction);
/* Adds what the step writes to `writes`. A call leaves out the summary's places in `ignored`. */
void zp_step_writes(zp_body *body, const zp_step *step, uint32_t ignored, zp_writes *writes);

/* From a callee's places to those of its caller at `call`, and from a body's to its summary's. */
zp_places zp_places_at_call(const zp_body *caller, LLVMValueRef call, uint32_t places);
uint32_t zp_places_outside(const zp_body *body, zp_places places);

/* steps.c, for effects.c: lists the steps and values of a new body, but for their callees. */
void zp_body_read(zp_effects *effects, zp_body *body);
/* A place for what one call allocates. */
zp_places zp_body_allocate(zp_body *body);
/* The value's entry, or NULL. */
zp_value *zp_value_of(const zp_body *body, LLVMValueRef value);

#endif

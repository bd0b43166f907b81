/* What the files that judge copies share: the function in hand, and the entries written for it. */
#ifndef ZP_PASS_STEPS_PROOFS_PROVER_H
#define ZP_PASS_STEPS_PROOFS_PROVER_H

#include "abi/copy_proofs.h"
#include "effects/overlap.h"
#include "source/debug_classes.h"

typedef ZP_ARRAY(LLVMValueRef) zp_instructions;

typedef struct {
    zp_unit *unit;
    zp_classes classes;
    zp_effects effects;
    zp_map copy_functions; /* a function -> 1 + whether it is one */
    FILE *assembly;

    zp_body *body;
    bool is_template;
    int64_t steps_left;
    ZP_ARRAY(struct zp_advised_move {
        LLVMValueRef call;
        zp_places source;
    })
    moves;
} zp_prover;

/* proofs.c: whether to judge the call. A profile must be able to tell it from the others. */
bool zp_prover_takes_on(zp_prover *prover, LLVMValueRef call);

/* copied_types.c */

bool zp_prover_is_copy(zp_prover *prover, LLVMValueRef function);
/* The destructor of its class, or NULL if this module has none. */
LLVMValueRef zp_destructor_of_copies(zp_prover *prover, LLVMValueRef function);
/* The doubts that leaving out a call of the copy function, and of its destructor, goes unseen. */
unsigned zp_doubts_of_copying(zp_prover *prover, LLVMValueRef function);
/* Whether std::move would keep that function, a constructor or an assignment, from copying. */
bool zp_class_moves_instead(LLVMMetadataRef class, LLVMValueRef function);

/* Whether the call copies the variable's own class. A base is at the same address. */
bool zp_copies_whole(LLVMValueRef copy, zp_debug_variable variable);

/* lifetimes.c */

/* Whether `instruction` calls the destructor of `object`. */
bool zp_destroys(LLVMValueRef instruction, LLVMValueRef object);
/* The instructions that may run after `start`, short of `end` and of the destructor of `object`.
 * A handler of what `start` throws counts only if `with_handler`. Free the items. */
zp_instructions zp_instructions_after(LLVMValueRef start, bool with_handler, LLVMValueRef object,
                                      LLVMValueRef end);

/* entries.c */

/* A function is called by its own symbol, and by its aliases. Returns NULL after the last. */
LLVMValueRef zp_symbol_after(LLVMValueRef function, LLVMValueRef symbol);
#define ZP_EACH_SYMBOL(symbol, function)                                                           \
    for (LLVMValueRef symbol = (function); (symbol); (symbol) = zp_symbol_after(function, symbol))

uint64_t zp_key_of_function(const zp_prover *prover, LLVMValueRef function);
uint64_t zp_key_of_parameter(const zp_prover *prover, LLVMValueRef function, unsigned argument);
uint64_t zp_key_of_call(const zp_prover *prover, LLVMValueRef call);
void zp_entry_write(zp_prover *prover, zp_proof_entry entry, const char *name, const char *symbol);
/* Details of the last head: where a call is, and where `object` is destroyed. */
void zp_entry_write_place(zp_prover *prover, zp_proof_entry entry, LLVMValueRef call,
                          const char *symbol);
void zp_entry_write_destructions(zp_prover *prover, LLVMValueRef object);

/* What a verdict needs of unseen functions. */
typedef struct {
    unsigned doubts;
    LLVMValueRef copier;              /* the copy function, or NULL */
    zp_places borrowed;               /* the copy's and its source's */
    const zp_instructions *meanwhile; /* while the copy lives; NULL for the whole function */
    bool is_named;                    /* for advice that has to name them */
} zp_dependence;

void zp_entry_write_unseen(zp_prover *prover, zp_dependence on);

/* moves.c */

/* Whether a call of it is, or may lead to, a copy of an argument. Only such calls are judged. */
bool zp_may_copy_argument(zp_prover *prover, const zp_body *callee);
void zp_prove_moves(zp_prover *prover, LLVMValueRef call);

/* references.c */
void zp_prove_reference(zp_prover *prover, LLVMValueRef making);
void zp_prove_parameters(zp_prover *prover);

#endif

/* What the pass has proved about copies. The pass writes the section and the writer reads it; it is
 * debug data, never loaded. docs/reference/copy-proofs.md has the reasoning.
 *
 * Each module adds a run of entries with no padding: a zp_proof_entry, then a name and a symbol,
 * which each end with NUL. A *head* has a key, and the *details* after it belong to it. */
#ifndef ZP_ABI_COPY_PROOFS_H
#define ZP_ABI_COPY_PROOFS_H

#include <stdint.h>

/* Another layout of the entries needs another name. */
#define ZP_COPY_PROOFS_SECTION ".debug_zprof_proofs"

/* What stands between a likely verdict and a proof. Profiles store these numbers. */
enum {
    ZP_DOUBT_UNSEEN = 1,    /* a function whose body is in another file keeps to its signature */
    ZP_DOUBT_ALIAS = 2,     /* the source is no part of what is changed through another name */
    ZP_DOUBT_LOOKUP = 4,    /* an operator[] that could insert finds its key */
    ZP_DOUBT_NOT_CONST = 8, /* a function that only reads is not declared const */
    ZP_DOUBT_CONST = 16,    /* the source of a move is declared const */
    ZP_DOUBT_SHARED = 32,   /* what the source shares may be released earlier */
    ZP_DOUBT_TEMPLATE = 64, /* other instances of the template are like this one */
    /* These never reach a profile. */
    ZP_DOUBT_UNSEEN_WRITES = 512, /* no unseen function changes a source that it is not given */
    ZP_DOUBT_REFUTED = 1024,      /* no doubt: the copy is needed, or may well be */
};
#define ZP_DOUBTS_OF_UNSEEN (ZP_DOUBT_UNSEEN | ZP_DOUBT_UNSEEN_WRITES)

/* How a function does more than its signature says. */
enum {
    ZP_BREACH_KEEPS = 1,          /* it stores a pointer that it is given */
    ZP_BREACH_GIVES = 2,          /* it hands out a pointer to a global */
    ZP_BREACH_WRITES_CONST = 4,   /* through a const argument */
    ZP_BREACH_WRITES_GLOBALS = 8, /* or it calls through a pointer, or synchronizes */
    ZP_BREACH_SHOWS = 16,         /* it prints or counts, or makes an object with a vtable */
    ZP_BREACH_SHARES = 32,        /* it counts the owners of a shared_ptr */
    ZP_BREACH_UNKNOWN = 64,       /* no file that was built with the pass defines it */
};

/* Profiles store these numbers too. */
typedef enum {
    /* Heads whose key is a call's zp_type_site_key. */
    ZP_PROOF_VARIABLE, /* it copies into the variable `name`, which could be a reference */
    ZP_PROOF_ARGUMENT, /* it copies an argument for the function `symbol` */
    ZP_PROOF_MOVE,     /* it copies the variable `name`, which is not used again */
    /* Heads whose key stands for a function's symbol. */
    ZP_PROOF_PARAMETER, /* and for its parameter `name`, at position `number`, which is only read */
    ZP_PROOF_FUNCTION,  /* its doubts are ZP_BREACH_ bits */
    /* Details. */
    ZP_PROOF_INNER_COPY,  /* the call is of a library, which copies at this line and column */
    ZP_PROOF_DESTRUCTION, /* the destructor `symbol` is called here, for `number` objects */
    /* Details that each name an unseen function: its `key`, and its `name` for people. */
    ZP_PROOF_COPIER,   /* it runs as part of the copy, or of its destructor */
    ZP_PROOF_BORROWER, /* it is given the copy or its source; of a function, any argument */
    ZP_PROOF_CALLS,    /* it is called while the copy lives */
    ZP_PROOF_FOLLOWS,  /* it is called only before or after that */
    ZP_PROOF_KINDS,
} zp_proof_kind;

typedef struct __attribute__((packed)) {
    uint64_t key;
    uint64_t parameter_key; /* of an argument */
    uint32_t line;
    uint16_t column;
    uint16_t doubts;
    /* An argument and its parameter each judge whether the source stays as it is: one for this
     * call, and the other for any call. The better verdict counts. An argument whose `doubts` are
     * refuted is at risk before the call begins, and then no verdict holds for any call. */
    uint16_t source_doubts;
    uint8_t kind, number;
} zp_proof_entry;

#endif

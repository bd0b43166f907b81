/* What a call of a function does to memory, in terms that any caller can apply.
 *
 * A *place* stands for some memory, and a set of places is a bit mask. Each argument has two: the
 * object that it points to, and all that can be reached from there. */
#ifndef ZP_PASS_EFFECTS_SUMMARY_H
#define ZP_PASS_EFFECTS_SUMMARY_H

#include "ir/ir.h"

enum {
    ZP_AT_GLOBALS,  /* global variables and all that they reach, but for those of ZP_AT_OUTPUT */
    ZP_AT_UNSEEN,   /* whatever an unseen function may touch against its signature */
    ZP_AT_ANYTHING, /* whatever a call through a pointer, or another thread, may touch */
    ZP_AT_OUTPUT,   /* streams and global numbers, which are part of no object that is copied */
    ZP_AT_VTABLES,
    ZP_AT_THROWN, /* exceptions, which only a handler can reach */
    ZP_AT_FRESH,  /* what the call allocates */
    ZP_AT_RESULT, /* no memory: it holds what the call returns */
    ZP_AT_ARGUMENTS,
    ZP_SUMMARY_PLACES = 32,
};

/* Later arguments share the last one's places. */
#define ZP_ARGUMENT_LIMIT ((ZP_SUMMARY_PLACES - ZP_AT_ARGUMENTS) / 2)

#define ZP_PLACE(name) (1U << ZP_AT_##name)

static inline unsigned zp_argument_at(unsigned argument) {
    return ZP_AT_ARGUMENTS + 2 * (argument < ZP_ARGUMENT_LIMIT ? argument : ZP_ARGUMENT_LIMIT - 1);
}

static inline uint32_t zp_argument_object(unsigned argument) {
    return 1U << zp_argument_at(argument);
}

/* The object and all that it reaches. */
static inline uint32_t zp_argument_whole(unsigned argument) {
    return 3U << zp_argument_at(argument);
}

typedef enum {
    ZP_WRITE_ANY,
    ZP_WRITE_FIELD,   /* of a class outside std, so it changes no object that is all standard */
    ZP_WRITE_NUMBERS, /* the same, but the class is all numbers, and may lie in a string's bytes */
    ZP_WRITE_OWNERS,  /* no write: use_count() is read, which any copy of a shared_ptr changes */
    ZP_WRITE_LOOKUP,  /* by a library's operator[], which writes only if the key is new */
    ZP_WRITE_RELEASE, /* a shared_ptr lets go, which frees only what has no other owner */
    ZP_WRITE_KINDS,
} zp_write_kind;

typedef struct {
    uint32_t writes[ZP_WRITE_KINDS]; /* freeing is writing */
    /* For each place, those that it may point to afterwards and did not before. */
    uint32_t holds[ZP_SUMMARY_PLACES];
    bool calls_unseen;
    bool counts_owners; /* of a shared_ptr */
} zp_summary;

#endif

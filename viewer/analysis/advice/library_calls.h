/* What the functions of libstdc++ and libc++ do for a container's storage, by their names. */
#ifndef ZP_ANALYSIS_ADVICE_LIBRARY_CALLS_H
#define ZP_ANALYSIS_ADVICE_LIBRARY_CALLS_H

#include <stdbool.h>

typedef enum {
    ZP_STORE_NONE,
    ZP_STORE_VECTOR,
    ZP_STORE_STRING,
    ZP_STORE_TABLE, /* the buckets of an unordered container */
    ZP_STORE_BLOCK, /* straight from an allocator */
} zp_store;

typedef enum {
    ZP_CALL_OTHER,
    ZP_CALL_ADDS_ONE, /* push_back */
    ZP_CALL_ADDS,     /* insert, append, resize; or an allocator */
    ZP_CALL_RESERVES,
    ZP_CALL_FILLS, /* assign */
    ZP_CALL_CONSTRUCTS,
    ZP_CALL_DESTROYS,
} zp_call_effect;

typedef struct {
    zp_store store;        /* that its class belongs to */
    zp_call_effect effect; /* when the user's code calls it */
    const char *member;    /* as the source has that call; NULL for the library's inner functions */
    bool grows;            /* it replaces storage that is too small */
    bool moves;            /* it moves or destroys elements that were there before */
    bool constructs;       /* it makes an element */
    bool allocates;
    bool is_inserter; /* std::back_inserter's, which an algorithm calls */
} zp_library_call;

zp_library_call zp_library_call_named(const char *name);

#endif

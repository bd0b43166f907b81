/* The table of call sites whose results have a known type. The pass writes it and the writer reads
 * it; it is debug data, never loaded. Each module adds a run of entries with no padding: a
 * zp_type_site, then the type's name, which ends with NUL. */
#ifndef ZP_ABI_TYPE_SITES_H
#define ZP_ABI_TYPE_SITES_H

#include <stdint.h>
#include <string.h>

/* Another layout of the entries needs another name. */
#define ZP_TYPE_SITES_SECTION ".debug_zprof_types"

/* What stands in a name for a type or a namespace that has none. */
#define ZP_UNNAMED_TYPE "{unnamed type}"
#define ZP_UNNAMED_NAMESPACE "(anonymous namespace)"

enum {
    /* The function returns the result as void *, so its caller has the type. The name is empty. */
    ZP_SITE_FORWARDS = 1,
    /* The callee is declared to be an allocator, so it is believed without a table of its own. */
    ZP_SITE_CALLS_ALLOCATOR = 2,
    /* The receiver is reached from a variable that another module defines and describes. The name
     * is the way there: the symbol, then the offset of each pointer, as in "server 16 0". */
    ZP_SITE_HAS_EXTERN_RECEIVER = 4,
};

typedef struct __attribute__((packed)) {
    uint64_t key;
    uint32_t offset_bytes;  /* what the function adds to the result first */
    uint32_t element_bytes; /* 0 if the type is incomplete there */
    uint32_t type_line;     /* where the type is defined, which tells namesakes apart; or 0 */
    uint8_t flags;
} zp_type_site;

/* A site is known by its place in the source, which outlasts inlining. `function` is a mangled name
 * if there is one, so that each instance of a template has its own sites. */
static inline uint64_t zp_type_site_key(const char *function, const char *file, uint32_t line,
                                        uint32_t column) {
    const char *slash = strrchr(file, '/');
    const char *texts[] = {function, slash ? slash + 1 : file};
    uint64_t key = ((uint64_t)line << 32 | column) * UINT64_C(0x9e3779b97f4a7c15);
    for (int i = 0; i < 2; i++)
        for (const char *at = texts[i]; *at; at++)
            key = ((key << 5 | key >> 59) ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    return key;
}

#endif

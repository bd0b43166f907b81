/* The bootstrap: the code in every profiled binary that finds the agent, or brings it in.
 *
 * It is compiled once, to an image with no relocations, so that a user's compile pays only for
 * copying bytes and no sanitizer or link-time optimizer can touch it. All that it needs from the
 * binary comes in a zp_bootstrap_links. It may run before libc's constructor, and sets no errno. */
#ifndef ZP_PASS_BOOTSTRAP_BOOTSTRAP_H
#define ZP_PASS_BOOTSTRAP_BOOTSTRAP_H

#include "abi/probes.h"

#include <link.h>

typedef int zp_object_visitor(struct dl_phdr_info *object, size_t size, void *context);

/* The pass emits this, in this order. The functions are weak references, so any may be NULL. */
typedef struct {
    zp_probe_table *table;
    uint64_t *started;
    const char *agent_path; /* where the agent was at compile time */
    zp_attach_function *attach;
    void *(*dlsym)(void *handle, const char *name);
    char *(*dlerror)(void);
    unsigned long (*getauxval)(unsigned long type);
    int (*dl_iterate_phdr)(zp_object_visitor *visit, void *context);
} zp_bootstrap_links;

#define ZP_AGENT_FILE "libzprof.so"

/* The image's first byte. The first three arguments are those of any constructor. */
void zp_bootstrap_start(int argc, char **argv, char **environment, const zp_bootstrap_links *links);

#endif

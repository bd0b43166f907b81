/* Samples a process from outside with perf events, for when the agent cannot be loaded into it. The
 * kernel walks the stacks, by frame pointers alone and in user mode alone. The samples are added up
 * here, and saved as a recording like the agent's. */
#ifndef ZP_WRITER_ATTACH_SAMPLER_H
#define ZP_WRITER_ATTACH_SAMPLER_H

#include "writer/attach/host.h"

typedef struct zp_sampler zp_sampler;

/* `host` and `output` must outlive it. Returns NULL if perf events are refused. */
zp_sampler *zp_sampler_start(zp_host *host, unsigned hz, const char *output, ecoprof_error *error);

/* Takes in the samples so far, and any new threads. Returns false once the process has ended. */
bool zp_sampler_tend(zp_sampler *self);
void zp_sampler_stop(zp_sampler *self);

/* Returns the recording's path, which is the sampler's, or NULL. */
const char *zp_sampler_save(zp_sampler *self, ecoprof_error *error);
void zp_sampler_free(zp_sampler *self);

#endif

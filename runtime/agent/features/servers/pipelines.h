/* Times the queries that a PostgreSQL connection has sent and not yet had answered.
 *
 * The server answers in order, and holds its answers back until it is asked to flush them. So the
 * unit that a client can time is the *batch* of commands between two such requests. Its time runs
 * from when it was sent, or the batch before it ended, to its last result. A batch of different
 * queries is charged to "(pipeline)". One thread at a time may call for a connection. */
#ifndef ZP_AGENT_PIPELINES_H
#define ZP_AGENT_PIPELINES_H

#include "features/spans/spans.h"

typedef struct zp_pipeline zp_pipeline;

/* Starts with nothing pending. Returns NULL if spans are not timed, or if another connection has
 * its place, which costs this one its times. */
zp_pipeline *zp_pipeline_open(const void *connection, bool outlasts_results);

/* NULL if it is not open. All the functions below accept that. */
zp_pipeline *zp_pipeline_of(const void *connection);
void zp_pipeline_close(zp_pipeline *pipeline);

/* `query` is open, or NULL for a command that is no query. */
void zp_pipeline_add(zp_pipeline *pipeline, zp_thread *thread, const zp_span *query);
void zp_pipeline_end_batch(zp_pipeline *pipeline);

/* A command has one or more results, and then their end. */
void zp_pipeline_take_result(zp_pipeline *pipeline);
void zp_pipeline_end_results(zp_pipeline *pipeline, zp_thread *thread);

#endif

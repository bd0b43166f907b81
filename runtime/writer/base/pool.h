/* Memory that is freed all at once. If it runs out, the process exits with a message; nothing is
 * lost by that, since a recording is removed only after its profile has been written. */
#ifndef ZP_WRITER_POOL_H
#define ZP_WRITER_POOL_H

#include <stdlib.h>

#include "containers/array.h"

/* All zero is empty. What a pool gives out lasts until zp_pool_free. */
typedef ZP_ARRAY(void *) zp_pool;

/* Takes over a block from malloc, and returns it. */
void *zp_pool_adopt(zp_pool *pool, void *block);
void *zp_pool_zeroed(zp_pool *pool, size_t size_bytes);
char *zp_pool_text(zp_pool *pool, const char *text, size_t length);
#define zp_pool_format(pool, ...) ((char *)zp_pool_adopt(pool, zp_format(__VA_ARGS__)))
void zp_pool_free(zp_pool *pool);

#endif

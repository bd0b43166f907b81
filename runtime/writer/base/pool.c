/* A pool is a list of blocks to free. */
#include "writer/base/pool.h"

#include <string.h>

void *zp_pool_adopt(zp_pool *pool, void *block) {
    ZP_PUSH(pool, block);
    return block;
}

void *zp_pool_zeroed(zp_pool *pool, size_t size_bytes) {
    return zp_pool_adopt(pool, zp_allocate(1, size_bytes));
}

char *zp_pool_text(zp_pool *pool, const char *text, size_t length) {
    return memcpy(zp_pool_zeroed(pool, length + 1), text, length);
}

void zp_pool_free(zp_pool *pool) {
    for (size_t i = 0; i < pool->count; i++) free(pool->items[i]);
    free(pool->items);
    *pool = (zp_pool){0};
}

/* Scripts and styles, which embed.cmake puts into the program. */
#ifndef ZP_ASSETS_ASSETS_H
#define ZP_ASSETS_ASSETS_H

#include <stddef.h>

typedef struct {
    const char *path; /* below its folder */
    const unsigned char *bytes;
    size_t size;
} zp_asset;

/* The files of web/page/ and of export/flamegraph/. Each list ends with {0}. */
extern const zp_asset zp_assets[], zp_flamegraph_assets[];

#endif

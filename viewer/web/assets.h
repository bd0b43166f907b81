/* The files of page/, which embed.cmake puts into the program. */
#ifndef ZP_WEB_ASSETS_H
#define ZP_WEB_ASSETS_H

#include <stddef.h>

typedef struct {
    const char *path; /* below page/ */
    const unsigned char *bytes;
    size_t size;
} zp_asset;

/* Ends with {0}. */
extern const zp_asset zp_assets[];

#endif

/* All that the page can show of some profiles, as parts with names. The server makes a part when it
 * is asked for, and --html makes them all, so both show the same. */
#ifndef ZP_WEB_SITE_H
#define ZP_WEB_SITE_H

#include "web/parts/content.h"
#include "web/parts/part.h"

zp_site *zp_site_create(zp_site_content content);
void zp_site_free(zp_site *site);

/* Sets `bytes`, whose items are for free(). Fails if there is no part of that name. */
bool zp_site_part(zp_site *site, const char *name, zp_buffer *bytes);

/* Makes every part in turn, those of the first views first. */
typedef void zp_part_visitor(void *context, const char *name, const zp_buffer *bytes);
void zp_site_each_part(zp_site *site, zp_part_visitor *visit, void *context);

#endif

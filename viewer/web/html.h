/* The page as one HTML document, with its scripts and styles inside. */
#ifndef ZP_WEB_HTML_H
#define ZP_WEB_HTML_H

#include <stdio.h>

#include "web/site.h"

/* Holds all the data too, so it needs no server and no network. */
void zp_html_write(zp_site_content content, FILE *out);

/* Holds no data: the page asks the server that sent it. */
void zp_html_write_shell(FILE *out);

#endif

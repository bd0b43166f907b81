/* The profiles and settings from which the parts of the page are made. */
#ifndef ZP_WEB_PARTS_CONTENT_H
#define ZP_WEB_PARTS_CONTENT_H

#include "analysis/costs/filters.h"

typedef struct {
    const ecoprof *profile;
    const char *path;   /* names it on the page */
    const char *notice; /* why it is not current, or NULL */
} zp_site_profile;

/* Everything here must outlive the site. */
typedef struct {
    const zp_site_profile *profiles;
    size_t profile_count;
    zp_filters filters; /* `mine` only sets the page's switch */
    unsigned rows;      /* in the tables of the overview; 0 lets them choose */
    /* The address that the page opens with if it is given none, such as "view=compare". */
    const char *opening;
    bool is_served;
    bool is_live; /* the profile is of a running process, which the page may control */
} zp_site_content;

typedef struct zp_site zp_site;

#endif

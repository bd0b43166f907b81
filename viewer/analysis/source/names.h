/* Names for people. A C++ name can run to kilobytes, so template arguments become <…>, and come
 * back a level at a time only for names that would otherwise look alike. */
#ifndef ZP_ANALYSIS_SOURCE_NAMES_H
#define ZP_ANALYSIS_SOURCE_NAMES_H

#include <ecoprof.h>

#include "containers/array.h"
#include "containers/map.h"

#define ZP_UNKNOWN_NAME "[unknown]"

/* Keeps `depth` levels of template arguments, and drops well-known ABI tags. A name
 * whose brackets do not balance comes back whole. For free(). */
char *zp_name_shorten(const char *name, unsigned depth);

/* The end of a name or of a path of names, from its last "::" or " > " outside brackets. */
const char *zp_name_last_part(const char *name);

/* A function's name as recorded, with parameters if `full`. Never empty. */
const char *zp_function_name(const ecoprof *profile, ecoprof_id id, bool full);

/* The names of functions that are shown together. Set the first three fields, add the functions,
 * settle once, and then ask. */
typedef struct {
    const ecoprof *profile;
    bool full;           /* shorten nothing */
    bool tell_overloads; /* give parameters to functions that differ only in those */
    zp_map positions;    /* from a function to its entry, plus 1 */
    ZP_ARRAY(struct zp_name) entries;
} zp_names;

void zp_names_add(zp_names *names, ecoprof_id function);
void zp_names_settle(zp_names *names);
const char *zp_names_get(const zp_names *names, ecoprof_id function);
void zp_names_free(zp_names *names);

#endif

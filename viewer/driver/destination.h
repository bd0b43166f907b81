/* Where a run's files will go, checked before the run so that none of it is wasted. */
#ifndef ZP_DRIVER_DESTINATION_H
#define ZP_DRIVER_DESTINATION_H

#include <ecoprof.h>
#include <sys/types.h>

/* Fails unless `path` can be written. */
bool zp_destination_check(const char *path, ecoprof_error *error);

/* Fails too if a profile at `path` would replace some other kind of file. */
bool zp_destination_check_profile(const char *path, ecoprof_error *error);

/* The caller frees what these return. */
char *zp_destination_absolute(const char *path);
char *zp_destination_expand(const char *path, pid_t pid); /* with the pid for each %p */

/* The end of an absolute `path` that names it from the working folder, or all of it. */
const char *zp_destination_shown(const char *path);

/* Fails if `path` is one of the files among `inputs`, which end with NULL. */
bool zp_destination_spares(const char *path, char *const *inputs, ecoprof_error *error);

#endif

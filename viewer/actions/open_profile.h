/* From what the user typed to a profile, for every command that reads one. A process that died
 * left a recording where its profile should be, and that is finished on the way. */
#ifndef ZP_ACTIONS_OPEN_PROFILE_H
#define ZP_ACTIONS_OPEN_PROFILE_H

#include <ecoprof.h>

/* The name of the newest profile in this folder, finished or not, for free(). Says which it is,
 * or that there is none and returns NULL. */
char *zp_profile_newest(void);

/* `path` is a profile or a recording. Says what was finished; on failure says why and returns
 * NULL. */
ecoprof *zp_profile_open(const char *path);

/* Refuses an `output`, which may be NULL, that is the profile in `path`. Returns an exit status. */
int zp_profile_protect(const char *path, const char *output);

#endif

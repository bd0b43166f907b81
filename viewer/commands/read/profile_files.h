/* Profiles in files, as a source for the server. A file that has been replaced is read again, so
 * that running the program again and reloading the page is enough. */
#ifndef ZP_COMMANDS_READ_PROFILE_FILES_H
#define ZP_COMMANDS_READ_PROFILE_FILES_H

#include <sys/stat.h>

#include "analysis/history/range.h"
#include "web/server/server.h"

/* Start with all zero, but for `range` and `settings`. */
typedef struct {
    zp_range range;           /* each is narrowed to it */
    zp_site_content settings; /* all but its profiles are for the caller to set */
    ZP_ARRAY(zp_site_profile) profiles;
    ZP_ARRAY(struct stat) stamps; /* of each file when it was read */
} zp_profile_files;

/* Reads the file unless it is among them already, and sets its `index`. `path` must outlive
 * `files`. On failure, says why. */
bool zp_profile_files_add(zp_profile_files *files, const char *path, size_t *index);

zp_profile_source zp_profile_files_source(zp_profile_files *files);
void zp_profile_files_free(zp_profile_files *files);

#endif

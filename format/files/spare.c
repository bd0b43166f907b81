#include "files/spare.h"

#include "containers/strings.h"
#include "files/replace.h"

#include <stdlib.h>
#include <sys/stat.h>

bool zp_file_has_content(const char *path) {
    struct stat status;
    return !zp_file_is_stream(path) && stat(path, &status) == 0 && status.st_size > 0;
}

bool zp_file_may_become_profile(const char *path, ecoprof_error *error) {
    if (!zp_file_has_content(path)) return true;
    char *target = realpath(path, NULL);
    bool is_named_so = target && zp_ends_with(target, ECOPROF_SUFFIX);
    free(target);
    if (is_named_so) return true;
    ecoprof_error cause;
    ecoprof *earlier = ecoprof_read(path, &cause);
    if (earlier) ecoprof_free(earlier);
    /* Any archive can be cut short or damaged, and any file can be unreadable. */
    return earlier ||
           ecoprof_fail(error, "%s is not a profile, so it is left as it is; choose another name",
                        path);
}

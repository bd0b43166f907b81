/* Profiles on disk. zlib reads plain and gzipped files alike. The head is checked first, so a huge
 * foreign file or a decompression bomb is refused after a few bytes. */
#include "envelope.h"

#include "containers/array.h"
#include "files/replace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define READ_STEP_BYTES (1 << 20)

typedef ZP_ARRAY(uint8_t) input;

static bool fail_to_read(const char *path, ecoprof_error *error) {
    if (errno == ENOENT)
        return zp_refuse(error, ECOPROF_MISSING,
                         "%s does not exist; check the name, or make a profile with `zprof run "
                         "PROGRAM`",
                         path);
    return ecoprof_fail(error,
                        "cannot read %s: %s; name an " ECOPROF_SUFFIX " file that you may read",
                        path, strerror(errno));
}

/* Stops early at the end of the file. */
static bool read_up_to(gzFile file, input *in, size_t size, const char *path,
                       ecoprof_error *error) {
    while (in->count < size) {
        size_t step = size - in->count < READ_STEP_BYTES ? size - in->count : READ_STEP_BYTES;
        ZP_RESERVE(in, in->count + step);
        int got = gzread(file, in->items + in->count, step);
        if (got <= 0) break;
        in->count += got;
    }
    int status = Z_OK;
    gzerror(file, &status);
    if (status == Z_ERRNO) return fail_to_read(path, error);
    if (status == Z_BUF_ERROR) return zp_refuse_cut(error, path);
    return status == Z_OK || zp_refuse_damaged(error, path, "it does not decompress");
}

ecoprof *ecoprof_read(const char *path, ecoprof_error *error) {
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        fail_to_read(path, error);
        return NULL;
    }
    input in = {0};
    size_t size = 0;
    /* One byte more than promised shows whether the file goes on. */
    bool is_read = read_up_to(file, &in, ZP_ENVELOPE_HEAD_BYTES, path, error) &&
                   zp_envelope_check_head(in.items, in.count, path, &size, error) &&
                   read_up_to(file, &in, size + 1, path, error);
    gzclose(file);
    ecoprof *profile = is_read ? ecoprof_decode(in.items, in.count, path, error) : NULL;
    free(in.items);
    return profile;
}

static bool write_profile(FILE *out, const void *profile, ecoprof_error *error) {
    size_t size = 0;
    void *bytes = ecoprof_encode(profile, &size);
    bool fits = size <= ECOPROF_MAX_FILE_BYTES;
    if (fits) fwrite(bytes, 1, size, out);
    free(bytes);
    return fits || zp_refuse(error, ECOPROF_TOO_LARGE,
                             "the profile would be larger than the limit of %d GiB; record less",
                             (int)(ECOPROF_MAX_FILE_BYTES >> 30));
}

bool ecoprof_write(const ecoprof *profile, const char *path, ecoprof_error *error) {
    return zp_file_replace(path, write_profile, profile, error);
}

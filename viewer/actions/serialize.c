/* Writes one heap snapshot to a file of its own. */
#include "actions/serialize.h"

#include <zprof_writer.h>

#include "containers/strings.h"
#include "driver/words.h"
#include "files/spare.h"
#include "heap/graph.h"
#include "views/views.h"

bool zp_snapshot_write(const ecoprof *profile, size_t index, const char *output,
                       ecoprof_error *error) {
    if (zp_ends_with(output, ".heapsnapshot")) {
        char uid[16] = "peak";
        if (index < profile->snapshots.count)
            snprintf(uid, sizeof uid, "%u", profile->snapshots.items[index].uid);
        zp_report_options options = {.view = ZP_VIEW_HEAPSNAPSHOT, .snapshot = uid};
        return zp_report_save(profile, output, &options, output, error);
    }
    ecoprof alone = *profile;
    ecoprof_snapshot chosen = *zp_snapshot_at(profile, index);
    alone.snapshots.items = &chosen;
    alone.snapshots.count = 1;
    alone.peak_snapshot = (ecoprof_snapshot){0};
    return zp_file_may_become_profile(output, error) && ecoprof_write(&alone, output, error);
}

bool zp_snapshot_serialize_from(const char *recording, uint32_t uid, const char *output,
                                ecoprof_error *error) {
    ecoprof *profile =
        zp_recording_read(recording, &(zp_writer_options){.snapshot_uid = uid}, error);
    if (!profile) return false;
    bool is_written =
        profile->snapshots.count
            ? zp_snapshot_write(profile, 0, output, error)
            : ecoprof_fail(error, "%s has no heap snapshot %u; take another", recording, uid);
    ecoprof_free(profile);
    return is_written;
}

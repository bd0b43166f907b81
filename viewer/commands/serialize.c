#include "commands/serialize.h"

#include <zprof_writer.h>

#include "driver/words.h"
#include "report/report.h"

bool zp_snapshot_serialize_from(const char *recording, uint32_t uid, const char *output,
                                ecoprof_error *error) {
    ecoprof *profile =
        zp_recording_read(recording, &(zp_writer_options){.snapshot_uid = uid}, error);
    if (!profile) return false;
    bool is_written;
    if (profile->snapshots.count == 0)
        is_written =
            ecoprof_fail(error, "%s has no heap snapshot %u; take another", recording, uid);
    else if (zp_word_ends(output, ".heapsnapshot"))
        is_written = zp_report_save(
            profile, recording, &(zp_report_options){.view = ZP_VIEW_HEAPSNAPSHOT}, output, error);
    else
        is_written = ecoprof_write(profile, output, error);
    ecoprof_free(profile);
    return is_written;
}

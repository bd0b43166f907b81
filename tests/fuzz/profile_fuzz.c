/* Any bytes as a profile. They are tried as they are, and then with a right head and checksum, so
 * that mutations reach the parser. Whatever is accepted must go through the reports, whole and
 * as a range, and be accepted again once it is written. */
#include <stdlib.h>
#include <string.h>

#include "analysis/history/range.h"
#include "containers/array.h"
#include "format/envelope.h"
#include "views/views.h"

static void report_on(const ecoprof *profile, unsigned choice) {
    static const zp_report_options views[] = {
        {.view = ZP_VIEW_SUMMARY},
        {.view = ZP_VIEW_TEXT},
        {.view = ZP_VIEW_ADVICE},
        {.view = ZP_VIEW_ADVICE, .json = true},
        {.view = ZP_VIEW_ALLOCATIONS},
        {.view = ZP_VIEW_SIZES},
        {.view = ZP_VIEW_SIZES, .json = true},
        {.allocation_stacks = true, .filters = {.all_frames = true}},
        {.view = ZP_VIEW_ALLOCATIONS, .json = true},
        {.json = true, .filters = {.focus = "a", .thread = ".", .full_names = true}},
        {.view = ZP_VIEW_TIMELINE, .rows = 9},
        {.view = ZP_VIEW_TIMELINE, .json = true, .filters = {.ignore = "inner"}},
        {.view = ZP_VIEW_HEAP, .since = "1"},
        {.view = ZP_VIEW_HEAPSNAPSHOT},
        {.view = ZP_VIEW_CHROME_TRACE},
        {.view = ZP_VIEW_FOLDED, .argument = "self"},
        {.view = ZP_VIEW_FOLDED, .argument = "live-bytes", .filters = {.mine = true}},
    };
    static FILE *nowhere;
    if (!nowhere) nowhere = fopen("/dev/null", "we");
    ecoprof_error error;
    zp_report_print(profile, "fuzz", &views[choice % ZP_COUNT_OF(views)], nowhere, &error);
}

static void require_round_trip(const ecoprof *profile) {
    size_t size;
    void *bytes = ecoprof_encode(profile, &size);
    ecoprof_error error;
    ecoprof *again = ecoprof_decode(bytes, size, "written", &error);
    if (!again || again->stacks.count != profile->stacks.count) abort();
    ecoprof_free(again);
    free(bytes);
}

/* The bounds are sixteenths of the run. */
static void report_on_range(ecoprof *profile, unsigned bounds, unsigned choice) {
    int64_t step_ns = (int64_t)(profile->run.wall_ns % INT64_MAX / 16);
    zp_range range = {step_ns * (bounds % 16), step_ns * (bounds / 16 + 1)};
    ecoprof_error error;
    if (zp_range_narrow(profile, range, &error)) report_on(profile, choice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ecoprof_error error;
    ecoprof_free(ecoprof_decode(data, size, "fuzz", &error));
    if (size < ZP_ENVELOPE_HEAD_BYTES + ZP_ENVELOPE_TAIL_BYTES) return 0;

    uint8_t *sealed = memcpy(zp_allocate(size, 1), data, size);
    zp_envelope_seal(sealed, size);
    ecoprof *profile = ecoprof_decode(sealed, size, "fuzz", &error);
    if (profile) {
        report_on(profile, sealed[size - 1]); /* the last four bytes are the checksum */
        require_round_trip(profile);
        report_on_range(profile, sealed[size - 2], sealed[size - 3]);
    }
    ecoprof_free(profile);
    free(sealed);
    return 0;
}

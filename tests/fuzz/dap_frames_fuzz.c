/* Any bytes, as a debug adapter's input: how they are split changes neither frames nor faults. */
#include <stdint.h>
#include <stdlib.h>

#include "dap/frames.h"
#include "dap/message.h"

static uint64_t follow(const char *data, size_t size, size_t piece) {
    zp_dap_reader reader = {0};
    uint64_t digest = 0;
    for (size_t at = 0; at < size; at += piece) {
        zp_dap_bytes_add(&reader.bytes, data + at, size - at < piece ? size - at : piece);
        for (zp_dap_frame frame; zp_dap_frame_take(&reader, &frame);) {
            digest = digest * 31 + (uintptr_t)frame.fault + 1;
            for (size_t i = 0; i < frame.size_bytes; i++)
                digest = digest * 31 + (unsigned char)frame.body[i];
            if (frame.body) json_object_put(zp_dap_parse(frame.body, frame.size_bytes));
        }
    }
    free(reader.bytes.all.items);
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    if (follow(text, size, size) != follow(text, size, 1 + size % 13)) abort();
    return 0;
}

#include "writer/base/compression.h"

#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>

enum { MAX_XZ_BYTES = 1 << 30, USUAL_XZ_RATIO = 8 };

zp_byte_view zp_unpack_zstd(zp_byte_view packed, uint64_t size_bytes) {
    uint8_t *data = size_bytes && size_bytes <= UINT32_MAX ? malloc(size_bytes) : NULL;
    if (data && ZSTD_decompress(data, size_bytes, packed.data, packed.size_bytes) == size_bytes)
        return (zp_byte_view){data, size_bytes};
    free(data);
    return (zp_byte_view){0};
}

zp_byte_view zp_unpack_xz(zp_byte_view packed) {
    for (size_t room = packed.size_bytes * USUAL_XZ_RATIO; room && room <= MAX_XZ_BYTES;
         room *= 4) {
        uint8_t *data = malloc(room);
        if (!data) break;
        size_t taken = 0, size_bytes = 0;
        lzma_ret outcome =
            lzma_stream_buffer_decode(&(uint64_t){MAX_XZ_BYTES}, 0, NULL, packed.data, &taken,
                                      packed.size_bytes, data, &size_bytes, room);
        if (outcome == LZMA_OK) return (zp_byte_view){data, size_bytes};
        free(data);
        if (outcome != LZMA_BUF_ERROR) break;
    }
    return (zp_byte_view){0};
}

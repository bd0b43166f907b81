/* Telling a whole profile from an empty, foreign, newer, cut or damaged file, and saying which. */
#include "envelope.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

static const uint8_t magic[] = {0x0a, 0x07, 'e', 'c', 'o', 'p', 'r', 'o', 'f', 0x10};
enum { VERSION_AT = sizeof magic, SIZE_TAG_AT, SIZE_AT, SIZE_TAG = 0x19, CHECKSUM_TAG = 0x7d };

bool ecoprof_fail(ecoprof_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = ECOPROF_FAILED;
    return false;
}

bool zp_refuse(ecoprof_error *error, ecoprof_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

bool zp_refuse_cut(ecoprof_error *error, const char *name) {
    return zp_refuse(error, ECOPROF_CUT, "%s is cut short; copy it again, or run the program again",
                     name);
}

bool zp_refuse_damaged(ecoprof_error *error, const char *name, const char *fault) {
    return zp_refuse(error, ECOPROF_DAMAGED,
                     "%s is damaged (%s); copy it again, or run the program again", name, fault);
}

static void store_little_endian(uint8_t *bytes, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++, value >>= 8) bytes[i] = (uint8_t)value;
}

static uint64_t load_little_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    while (size > 0) value = value << 8 | bytes[--size];
    return value;
}

void zp_envelope_seal(uint8_t *bytes, size_t size) {
    memcpy(bytes, magic, sizeof magic);
    bytes[VERSION_AT] = ECOPROF_VERSION;
    bytes[SIZE_TAG_AT] = SIZE_TAG;
    store_little_endian(bytes + SIZE_AT, sizeof(uint64_t), size);
    size_t tail = size - ZP_ENVELOPE_TAIL_BYTES;
    bytes[tail] = CHECKSUM_TAG;
    store_little_endian(bytes + tail + 1, sizeof(uint32_t), crc32_z(0, bytes, tail));
}

bool zp_envelope_check_head(const uint8_t *bytes, size_t size, const char *name,
                            size_t *promised_size, ecoprof_error *error) {
    if (size == 0)
        return zp_refuse(error, ECOPROF_EMPTY, "%s is empty; run the program again", name);
    if (memcmp(bytes, magic, size < sizeof magic ? size : sizeof magic) != 0)
        return zp_refuse(error, ECOPROF_FOREIGN,
                         "%s is not a zprof profile; name an " ECOPROF_SUFFIX
                         " file, or make one with `zprof run PROGRAM`",
                         name);
    if (size > VERSION_AT && bytes[VERSION_AT] > ECOPROF_VERSION)
        return zp_refuse(error, ECOPROF_NEWER,
                         "%s is from a newer zprof (format version %d, and this one reads %d); "
                         "upgrade zprof",
                         name, bytes[VERSION_AT], ECOPROF_VERSION);
    if (size < ZP_ENVELOPE_HEAD_BYTES) return zp_refuse_cut(error, name);

    *promised_size = load_little_endian(bytes + SIZE_AT, sizeof(uint64_t));
    if (bytes[VERSION_AT] == 0 || bytes[SIZE_TAG_AT] != SIZE_TAG ||
        *promised_size < ZP_ENVELOPE_HEAD_BYTES + ZP_ENVELOPE_TAIL_BYTES)
        return zp_refuse_damaged(error, name, "its header is wrong");
    if (*promised_size > ECOPROF_MAX_FILE_BYTES)
        return zp_refuse(error, ECOPROF_TOO_LARGE,
                         "%s claims to be larger than the limit of %d GiB; record less, or copy it "
                         "again if it is damaged",
                         name, (int)(ECOPROF_MAX_FILE_BYTES >> 30));
    return true;
}

bool zp_envelope_check(const uint8_t *bytes, size_t size, const char *name, ecoprof_error *error) {
    size_t promised_size = 0;
    if (!zp_envelope_check_head(bytes, size, name, &promised_size, error)) return false;
    if (size < promised_size) return zp_refuse_cut(error, name);
    if (size > promised_size) return zp_refuse_damaged(error, name, "it goes on past its end");
    size_t tail = size - ZP_ENVELOPE_TAIL_BYTES;
    if (bytes[tail] != CHECKSUM_TAG ||
        load_little_endian(bytes + tail + 1, sizeof(uint32_t)) != crc32_z(0, bytes, tail))
        return zp_refuse_damaged(error, name, "its checksum does not match");
    return true;
}

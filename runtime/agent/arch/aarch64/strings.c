/* Those of the agent's string functions (base/strings.c) that work on many bytes at once. */
#include <arm_neon.h>
#include <stddef.h>
#include <stdint.h>

#define BLOCK_BYTES sizeof(uint8x16_t)

/* Forwards, since memmove relies on that. */
void *memcpy(void *to, const void *from, size_t size) {
    uint8_t *next = to;
    const uint8_t *source = from;
    for (; size >= BLOCK_BYTES; size -= BLOCK_BYTES, next += BLOCK_BYTES, source += BLOCK_BYTES)
        vst1q_u8(next, vld1q_u8(source));
    while (size--) *next++ = *source++;
    return to;
}

void *memset(void *to, int byte, size_t size) {
    uint8_t *next = to;
    for (; size >= BLOCK_BYTES; size -= BLOCK_BYTES, next += BLOCK_BYTES)
        vst1q_u8(next, vdupq_n_u8((uint8_t)byte));
    while (size--) *next++ = (uint8_t)byte;
    return to;
}

/* How far the first of two bytes is from `at`, or at least BLOCK_BYTES if its block has neither. It
 * reads an aligned block, which never reaches into another page. */
static size_t distance_in_block(const char *at, int first, int second) {
    size_t skipped = (uintptr_t)at % BLOCK_BYTES;
    uint8x16_t bytes = vld1q_u8((const uint8_t *)at - skipped);
    uint8x16_t matches = vorrq_u8(vceqq_u8(bytes, vdupq_n_u8((uint8_t)first)),
                                  vceqq_u8(bytes, vdupq_n_u8((uint8_t)second)));
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(matches), 4);
    uint64_t found = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) >> 4 * skipped;
    return found ? (size_t)__builtin_ctzll(found) / 4 : BLOCK_BYTES;
}

static const char *find_either(const char *start, int first, int second, size_t size) {
    for (size_t at = 0; at < size; at += BLOCK_BYTES - (uintptr_t)(start + at) % BLOCK_BYTES) {
        size_t distance = distance_in_block(start + at, first, second);
        if (distance < BLOCK_BYTES) return at + distance < size ? start + at + distance : NULL;
    }
    return NULL;
}

void *memchr(const void *bytes, int byte, size_t size) {
    return (void *)find_either(bytes, byte, byte, size);
}

char *strchrnul(const char *string, int wanted) {
    return (char *)find_either(string, wanted, '\0', SIZE_MAX);
}

#include "libc/threads.h"

#define TLS_MODULE_LIMIT 65536
#define TLS_ENTRY_BYTES (2 * sizeof(uintptr_t))

/* At a place that differs between versions, a descriptor has the mapping's start, its size and
 * its guard's size. For the first thread that start is 0. */
zp_thread_mapping zp_thread_mapping_of(uintptr_t descriptor) {
    const uintptr_t *words = (const uintptr_t *)descriptor;
    uintptr_t signature = descriptor + ZP_SIGNATURE_OFFSET;
    if (!zp_is_readable(descriptor) || (ZP_SIGNATURE_OFFSET && !zp_is_readable(signature)) ||
        !zp_is_descriptor_signature((const uintptr_t *)signature))
        return (zp_thread_mapping){0};
    size_t count = ZP_DESCRIPTOR_BYTES / sizeof *words;
    if (!zp_is_readable((uintptr_t)&words[count - 1]))
        count = -descriptor % ZP_PAGE_BYTES / sizeof *words;
    for (size_t i = 0; i + 2 < count; i++) {
        uintptr_t start = words[i], end = start + words[i + 1];
        if (start > words[i + 1] && start + ZP_PAGE_BYTES < descriptor &&
            end > (uintptr_t)&words[i + 2] && end - descriptor <= ZP_DESCRIPTOR_ROOM_BYTES &&
            words[i + 2] < words[i + 1])
            return (zp_thread_mapping){start, end, descriptor + ZP_THREAD_POINTER_OFFSET,
                                       words[i + 2] != 0};
    }
    return (zp_thread_mapping){0};
}

zp_thread_mapping zp_thread_mapping_within(uintptr_t start, uintptr_t end) {
    zp_thread_mapping found = {0};
    for (uintptr_t at = start; !found.end && at + ZP_SIGNATURE_ALIGNMENT <= end;
         at += ZP_SIGNATURE_ALIGNMENT)
        if (zp_is_descriptor_signature((const uintptr_t *)at))
            found = zp_thread_mapping_of(at - ZP_SIGNATURE_OFFSET);
    return found;
}

zp_thread_mapping zp_thread_mapping_ending_at(uintptr_t end) {
    uintptr_t lowest = end - ZP_DESCRIPTOR_ROOM_BYTES;
    uintptr_t highest = end - ZP_TLS_BYTES_ABOVE;
    /* Any page between may be a hole, or one of the kernel's that faults when it is read. */
    for (uintptr_t at = lowest; at < highest; at += ZP_PAGE_BYTES - at % ZP_PAGE_BYTES)
        if (!zp_is_readable(at)) return (zp_thread_mapping){0};
    zp_thread_mapping found = zp_thread_mapping_within(lowest, highest);
    return found.end == end ? found : (zp_thread_mapping){0};
}

static uintptr_t tls_table_of(uintptr_t thread_pointer) {
    return zp_word_at(thread_pointer + ZP_TLS_TABLE_OFFSET);
}

/* The table's length is in the entry before its first. */
size_t zp_tls_module_count(uintptr_t thread_pointer) {
    return zp_smaller(zp_word_at(tls_table_of(thread_pointer) - TLS_ENTRY_BYTES), TLS_MODULE_LIMIT);
}

uintptr_t zp_tls_block(uintptr_t thread_pointer, size_t module) {
    return zp_word_at(tls_table_of(thread_pointer) + module * TLS_ENTRY_BYTES);
}

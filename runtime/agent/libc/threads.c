#include "libc/threads.h"

#define DESCRIPTOR_ALIGNMENT 64
#define TLS_MODULE_LIMIT 65536
#define TLS_ENTRY_BYTES (2 * sizeof(uintptr_t))

/* A descriptor starts with its own address, that of its table of TLS blocks, and its own again. */
uintptr_t zp_descriptor_at_end(uintptr_t start, uintptr_t end, uintptr_t ignored) {
    uintptr_t lowest = zp_larger(start, end - ZP_DESCRIPTOR_ROOM_BYTES);
    if (!zp_is_readable(lowest) || !zp_is_readable(end - sizeof end)) return 0;
    for (uintptr_t at = lowest; at < end; at += DESCRIPTOR_ALIGNMENT) {
        const uintptr_t *words = (const uintptr_t *)at;
        if (words[0] == at && words[2] == at && at != ignored) return at;
    }
    return 0;
}

static uintptr_t tls_table_of(uintptr_t thread_pointer) {
    return zp_word_at(thread_pointer + sizeof thread_pointer);
}

/* The table's length is in the entry before its first. */
size_t zp_tls_module_count(uintptr_t thread_pointer) {
    return zp_smaller(zp_word_at(tls_table_of(thread_pointer) - TLS_ENTRY_BYTES), TLS_MODULE_LIMIT);
}

uintptr_t zp_tls_block(uintptr_t thread_pointer, size_t module) {
    return zp_word_at(tls_table_of(thread_pointer) + module * TLS_ENTRY_BYTES);
}

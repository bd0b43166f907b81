#include "features/servers/queries.h"

#include "base/memory.h"

#include <string.h>

#define NAME_BYTES 512
#define CACHE_BITS 12
#define PREPARED_BITS 16
#define PREPARED_WAYS 8

/* An entry is one word, so it needs no lock: a digest's low bits, the statements, and the name. */
#define TAG_SHIFT 20
#define COUNT_SHIFT 16
#define COUNT_MASK 15

static struct {
    _Atomic uint64_t by_text[1 << CACHE_BITS];
    _Atomic uint64_t prepared[(1 << PREPARED_BITS) + PREPARED_WAYS];
} * known;

static zp_thread_part part;

bool zp_queries_start(void) {
    known = zp_memory_map(sizeof *known, ZP_WIPED_ON_FORK);
    return known && zp_thread_add_part(&part, sizeof(zp_thread_queries));
}

zp_thread_queries *zp_queries_of(const zp_thread *thread) {
    return zp_part_of(thread, part);
}

void zp_queries_enrol(zp_thread *thread) {
    *zp_queries_of(thread) = (zp_thread_queries){0};
}

static uint64_t digest_of(uint64_t seed, const char *text) {
    return zp_mix(zp_mix(zp_text_digest(text, strlen(text)), seed), 0);
}

static bool holds(uint64_t entry, uint64_t digest) {
    return entry && (entry ^ digest << TAG_SHIFT) >> TAG_SHIFT == 0;
}

static zp_span span_of(uint16_t name, uint32_t statement_count) {
    return (zp_span){
        .category = ZP_SPAN_QUERY, .name = name, .extra_count = (int32_t)statement_count - 1};
}

zp_span zp_query_span(const char *sql, zp_sql_dialect dialect) {
    uint64_t digest = digest_of(dialect, sql);
    _Atomic uint64_t *place = &known->by_text[digest >> (64 - CACHE_BITS)];
    uint64_t entry = *place;
    if (holds(entry, digest)) return span_of((uint16_t)entry, entry >> COUNT_SHIFT & COUNT_MASK);

    char chars[NAME_BYTES];
    zp_text text = ZP_TEXT(chars);
    uint32_t count = zp_sql_redact(sql, dialect, &text);
    uint16_t name = zp_span_name(ZP_SPAN_QUERY, text.chars, text.length);
    if (count <= COUNT_MASK)
        atomic_store_explicit(place, digest << TAG_SHIFT | count << COUNT_SHIFT | name,
                              memory_order_release);
    return span_of(name, count);
}

/* The digest's own place, or else a free one, or else one to take over. */
static _Atomic uint64_t *prepared_place(uint64_t digest) {
    _Atomic uint64_t *first = &known->prepared[digest >> (64 - PREPARED_BITS)];
    for (_Atomic uint64_t *place = first; place < first + PREPARED_WAYS; place++)
        if (!*place || holds(*place, digest)) return place;
    return first;
}

void zp_query_prepare(const void *connection, const char *statement, const char *sql) {
    uint64_t digest = digest_of((uintptr_t)connection, statement);
    *prepared_place(digest) = digest << TAG_SHIFT | zp_query_span(sql, ZP_SQL_POSTGRES).name;
}

zp_span zp_query_prepared_span(const void *connection, const char *statement) {
    uint64_t digest = digest_of((uintptr_t)connection, statement), entry = *prepared_place(digest);
    if (holds(entry, digest)) return span_of((uint16_t)entry, 1);
    char chars[NAME_BYTES];
    zp_text text = ZP_TEXT(chars);
    zp_text_add(&text, "EXECUTE ");
    zp_text_add(&text, statement);
    return span_of(zp_query_span(chars, ZP_SQL_POSTGRES).name, 1);
}

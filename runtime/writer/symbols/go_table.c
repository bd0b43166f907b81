/* A header leads to a sorted list of pairs: a function's distance from the start of the text, and
 * where its record is. One more distance ends the list. A record's second word locates its name. */
#include "writer/symbols/go_table.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

typedef struct {
    uint32_t magic;
    uint8_t padding[2], instruction_bytes, pointer_bytes;
    uint64_t function_count, file_count, text_start;
    uint64_t names_at, units_at, files_at, values_at, functions_at;
} go_header;

enum { WORD_BYTES = 4, PAIR_BYTES = 8 };

/* UINT32_MAX if it is outside the table. */
static uint32_t word_at(zp_byte_view table, uint64_t at) {
    uint32_t word = UINT32_MAX;
    if (at <= table.size_bytes - WORD_BYTES) memcpy(&word, table.data + at, WORD_BYTES);
    return word;
}

const char *zp_go_function_find(zp_byte_view table, uint64_t address, uint64_t *start) {
    go_header header;
    if (table.size_bytes < sizeof header) return NULL;
    memcpy(&header, table.data, sizeof header);
    /* Where the text's start is left for the loader to fill in, every name would be wrong. */
    if ((header.magic != MAGIC_OF_1_18 && header.magic != MAGIC_OF_1_20) || !header.text_start ||
        header.pointer_bytes != sizeof(uint64_t) || address < header.text_start ||
        header.function_count > table.size_bytes / PAIR_BYTES)
        return NULL;

    uint64_t distance = address - header.text_start, begin = 0, end = header.function_count + 1;
    while (begin < end) {
        uint64_t middle = begin + (end - begin) / 2;
        if (word_at(table, header.functions_at + middle * PAIR_BYTES) > distance)
            end = middle;
        else
            begin = middle + 1;
    }
    if (begin == 0 || begin > header.function_count) return NULL;

    uint64_t pair = header.functions_at + (begin - 1) * PAIR_BYTES;
    uint64_t record = header.functions_at + word_at(table, pair + WORD_BYTES);
    uint64_t name = header.names_at + word_at(table, record + WORD_BYTES);
    if (word_at(table, record) != word_at(table, pair) || name >= table.size_bytes ||
        !table.data[name] || !memchr(table.data + name, '\0', table.size_bytes - name))
        return NULL;
    *start = header.text_start + word_at(table, pair);
    return (const char *)table.data + name;
}

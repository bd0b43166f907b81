/* The categories of spans, and the values of --trace, --trace-limit and --tap. The command checks
 * what the pass and the agent obey, so this knows nothing of the recording. */
#ifndef ZP_ABI_TRACE_SETTINGS_H
#define ZP_ABI_TRACE_SETTINGS_H

#include <stdint.h>
#include <string.h>

typedef enum {
    ZP_SPAN_TASK,
    ZP_SPAN_JOB,
    ZP_SPAN_MESSAGE,
    ZP_SPAN_QUERY,
    ZP_SPAN_REQUEST,
    ZP_SPAN_CATEGORY_COUNT,
} zp_span_category;

static inline const char *zp_span_category_word(zp_span_category category) {
    static const char words[][8] = {"task", "job", "message", "query", "request"};
    return words[category];
}

/* The timeline's categories are those of spans, and this one. A set has a bit for each. */
#define ZP_TRACE_CALL ZP_SPAN_CATEGORY_COUNT
#define ZP_TRACE_ALL ((2u << ZP_TRACE_CALL) - 1)

#define ZP_TRACE_WORDS "calls, tasks, jobs, messages, queries, requests or all"

#define ZP_TRACE_DEFAULT_BYTES (UINT64_C(32) << 20)
#define ZP_TRACE_LEAST_BYTES (UINT64_C(8) << 10)
/* What "none" stands for: a profile has no room for the events of a larger timeline. */
#define ZP_TRACE_MOST_BYTES (UINT64_C(2) << 30)

/* Returns the set that a list with commas names, or 0 if it has any other word. */
static inline uint32_t zp_trace_parse_list(const char *list) {
    static const char words[][9] = {
        [ZP_SPAN_TASK] = "tasks",    [ZP_SPAN_JOB] = "jobs",         [ZP_SPAN_MESSAGE] = "messages",
        [ZP_SPAN_QUERY] = "queries", [ZP_SPAN_REQUEST] = "requests", [ZP_TRACE_CALL] = "calls",
        [ZP_TRACE_CALL + 1] = "all"};
    for (uint32_t set = 0;; list++) {
        size_t length = (size_t)(strchrnul(list, ',') - list), word = 0,
               count = sizeof words / sizeof *words;
        while (word < count && (strncmp(words[word], list, length) != 0 || words[word][length]))
            word++;
        if (word == count) return 0;
        set |= word > ZP_TRACE_CALL ? ZP_TRACE_ALL : 1u << word;
        list += length;
        if (!*list) return set;
    }
}

#define ZP_TAP_FORM "GLOB=CATEGORY, where that is task, job, message, query or request"

/* Returns the category of "GLOB=job" or "GLOB=jobs", or ZP_SPAN_CATEGORY_COUNT. */
static inline zp_span_category zp_trace_parse_tap(const char *tap) {
    const char *equals = strrchr(tap, '=');
    zp_span_category category = equals && equals != tap ? 0 : ZP_SPAN_CATEGORY_COUNT;
    while (category < ZP_SPAN_CATEGORY_COUNT &&
           strcmp(equals + 1, zp_span_category_word(category)) != 0 &&
           zp_trace_parse_list(equals + 1) != 1u << category)
        category++;
    return category;
}

/* Returns the bytes for "none", "65536", "64K", "8MB" or "1GiB", within the bounds above; or 0. */
static inline uint64_t zp_trace_parse_limit(const char *text) {
    if (strcmp(text, "none") == 0) return ZP_TRACE_MOST_BYTES;
    uint64_t bytes = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        if (bytes <= ZP_TRACE_MOST_BYTES) bytes = bytes * 10 + (uint64_t)(*text - '0');
    if (bytes > ZP_TRACE_MOST_BYTES) bytes = ZP_TRACE_MOST_BYTES;
    static const char units[] = "kKmMgG";
    const char *unit = *text ? strchr(units, *text) : NULL;
    if (unit) {
        bytes <<= 10 * (1 + (unit - units) / 2);
        text += text[1] == 'i' ? 2 : 1;
    }
    if (*text == 'B' || *text == 'b') text++;
    if (*text || !bytes) return 0;
    if (bytes < ZP_TRACE_LEAST_BYTES) return ZP_TRACE_LEAST_BYTES;
    return bytes < ZP_TRACE_MOST_BYTES ? bytes : ZP_TRACE_MOST_BYTES;
}

#endif

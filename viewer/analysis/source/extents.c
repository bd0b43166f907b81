/* Finds where each function ends in its file: at the closing brace that follows the last of its
 * lines that any frame names. */
#include "analysis/source/extents.h"

#include <string.h>

#include "containers/array.h"

static uint32_t closing_line(const ecoprof *profile, const ecoprof_function *function,
                             uint32_t last) {
    const char *first = ecoprof_find_source(profile, function->file, function->line);
    if (!first) return last;
    size_t indent = strspn(first, " \t");
    for (uint32_t line = last; line - function->line < ZP_MOST_FUNCTION_LINES; line++) {
        const char *text = ecoprof_find_source(profile, function->file, line);
        if (!text || line < last) break;
        last = line;
        if (strspn(text, " \t") <= indent && strchr(text, '}')) break;
    }
    return last;
}

uint32_t *zp_function_last_lines(const ecoprof *profile) {
    const ecoprof_function *functions = profile->functions.items;
    uint32_t *lasts = zp_allocate(profile->functions.count, sizeof *lasts);
    for (size_t id = 1; id < profile->functions.count; id++) lasts[id] = functions[id].line;
    for (size_t id = 1; id < profile->frames.count; id++) {
        const ecoprof_frame *frame = &profile->frames.items[id];
        const ecoprof_function *function = &functions[frame->function];
        if (frame->file == function->file && frame->line > lasts[frame->function] &&
            frame->line - function->line < ZP_MOST_FUNCTION_LINES)
            lasts[frame->function] = frame->line;
    }
    for (size_t id = 1; id < profile->functions.count; id++)
        lasts[id] = closing_line(profile, &functions[id], lasts[id]);
    return lasts;
}

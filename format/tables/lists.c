/* The name and meaning of every field of the model's lists, as the file spells them. */
#include "tables/lists.h"

#include "containers/array.h"

#include <string.h>

#define SHAPE(list, type, keys, ...)                                                               \
    { #list, offsetof(ecoprof, list), keys, sizeof(type) / sizeof(uint32_t), {__VA_ARGS__ }, }

/* clang-format off */
const zp_list_shape zp_list_shapes[ZP_LIST_KINDS] = {
    [ZP_MODULES] = SHAPE(modules, ecoprof_module, 2,
        {"path", ECOPROF_STRING}, {"build_id", ECOPROF_STRING}),
    [ZP_FUNCTIONS] = SHAPE(functions, ecoprof_function, 7,
        {"name", ECOPROF_STRING}, {"full_name", ECOPROF_STRING}, {"linkage_name", ECOPROF_STRING},
        {"file", ECOPROF_STRING}, {"line", ECOPROF_NUMBER}, {"module", ECOPROF_MODULE},
        {"flags", ECOPROF_NUMBER}),
    [ZP_FRAMES] = SHAPE(frames, ecoprof_frame, 6,
        {"function", ECOPROF_FUNCTION}, {"file", ECOPROF_STRING}, {"line", ECOPROF_NUMBER},
        {"column", ECOPROF_NUMBER}, {"inlined", ECOPROF_NUMBER}, {"address", ECOPROF_NUMBER}),
    [ZP_STACKS] = SHAPE(stacks, ecoprof_stack, 2,
        {"parent", ECOPROF_STACK}, {"frame", ECOPROF_FRAME}),
    [ZP_THREADS] = SHAPE(threads, ecoprof_thread, 3,
        {"name", ECOPROF_STRING}, {"tid", ECOPROF_NUMBER}, {"thread_count", ECOPROF_NUMBER}),
    [ZP_SOURCE_LINES] = SHAPE(source_lines, ecoprof_source_line, 2,
        {"file", ECOPROF_STRING}, {"line", ECOPROF_NUMBER}, {"text", ECOPROF_STRING}),
    [ZP_WARNINGS] = SHAPE(warnings, ecoprof_warning, 1,
        {"text", ECOPROF_STRING}),
};
/* clang-format on */

uint32_t *zp_list_extend(ecoprof *profile, zp_list_kind kind, size_t count) {
    zp_any_list *list = zp_list_of(profile, kind);
    size_t width = zp_list_shapes[kind].field_count;
    list->fields =
        zp_array_grow(list->fields, &list->capacity, list->count + count, width * sizeof(uint32_t));
    uint32_t *first = list->fields + list->count * width;
    list->count += count;
    return memset(first, 0, count * width * sizeof(uint32_t));
}

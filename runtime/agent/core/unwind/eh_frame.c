#include "core/unwind/eh_frame.h"

#include "core/unwind/frame_program.h"

enum {
    ENCODING_POINTER = 0x00,
    ENCODING_ULEB = 0x01,
    ENCODING_U16 = 0x02,
    ENCODING_U32 = 0x03,
    ENCODING_U64 = 0x04,
    ENCODING_SLEB = 0x09,
    ENCODING_S16 = 0x0a,
    ENCODING_S32 = 0x0b,
    ENCODING_S64 = 0x0c,
    ENCODING_FORMAT_MASK = 0x0f,
    ENCODING_FROM_FIELD = 0x10,
    ENCODING_FROM_HEADER = 0x30,
    ENCODING_BASE_MASK = 0x70,
};

typedef struct {
    uint64_t address_encoding;
    bool has_augmentation_data, is_signal_frame;
} common_entry;

static zp_reader bytes_at(const zp_unwind_data *data, uintptr_t address) {
    if (address < (uintptr_t)data->start || address > (uintptr_t)data->end)
        return (zp_reader){data->end, data->end, true};
    return (zp_reader){data->start + (address - (uintptr_t)data->start), data->end, false};
}

static uint64_t read_encoded(zp_reader *in, uint64_t encoding) {
    uint64_t base =
        (encoding & ENCODING_BASE_MASK) == ENCODING_FROM_FIELD ? (uintptr_t)in->next : 0;
    switch (encoding & ENCODING_FORMAT_MASK) {
    case ENCODING_POINTER:
    case ENCODING_U64:
    case ENCODING_S64:
        return base + zp_read_fixed(in, 8);
    case ENCODING_ULEB:
        return base + zp_read_uleb(in);
    case ENCODING_SLEB:
        return base + zp_read_sleb(in);
    case ENCODING_U16:
        return base + zp_read_fixed(in, 2);
    case ENCODING_S16:
        return base + (uint64_t)(int16_t)zp_read_fixed(in, 2);
    case ENCODING_U32:
        return base + zp_read_fixed(in, 4);
    case ENCODING_S32:
        return base + (uint64_t)(int32_t)zp_read_fixed(in, 4);
    default:
        in->failed = true;
        return 0;
    }
}

/* Searches the header's sorted pairs of (function, FDE). Returns the FDE's address, or 0. */
static uintptr_t find_description(const zp_unwind_data *data, uintptr_t address) {
    uintptr_t header = (uintptr_t)data->header;
    zp_reader in = bytes_at(data, header);
    uint64_t version = zp_read_fixed(&in, 1);
    uint64_t section_encoding = zp_read_fixed(&in, 1);
    uint64_t count_encoding = zp_read_fixed(&in, 1);
    uint64_t table_encoding = zp_read_fixed(&in, 1);
    read_encoded(&in, section_encoding);
    uint64_t low = 0, high = read_encoded(&in, count_encoding);
    if (in.failed || version != 1 || table_encoding != (ENCODING_FROM_HEADER | ENCODING_S32) ||
        high > (size_t)(in.end - in.next) / 8)
        return 0;

    uintptr_t found = 0;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        zp_reader pair = {in.next + middle * 8, in.end, false};
        if (header + read_encoded(&pair, ENCODING_S32) <= address) {
            found = header + read_encoded(&pair, ENCODING_S32);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

static zp_reader entry_at(const zp_unwind_data *data, uintptr_t address) {
    zp_reader in = bytes_at(data, address);
    return zp_read_part(&in, zp_read_fixed(&in, 4));
}

static bool read_augmentation(zp_reader letters, zp_reader *in, common_entry *common) {
    uint64_t letter = zp_read_fixed(&letters, 1);
    if (letter != 'z') return letter == 0;
    common->has_augmentation_data = true;
    zp_reader values = zp_read_part(in, zp_read_uleb(in));
    while ((letter = zp_read_fixed(&letters, 1))) {
        if (letter == 'R') common->address_encoding = zp_read_fixed(&values, 1);
        if (letter == 'P') read_encoded(&values, zp_read_fixed(&values, 1));
        if (letter == 'L') zp_read_fixed(&values, 1);
        if (letter == 'S') common->is_signal_frame = true;
    }
    return !values.failed;
}

static bool read_common(zp_reader in, common_entry *common, zp_frame_program *program) {
    if (zp_read_fixed(&in, 4) != 0) return false;
    uint64_t version = zp_read_fixed(&in, 1);
    zp_reader letters = in;
    while (zp_read_fixed(&in, 1)) continue;
    program->code_factor = zp_read_uleb(&in);
    program->data_factor = zp_read_sleb(&in);
    program->return_column = zp_read_uleb(&in);
    bool understood = program->return_column < ZP_COLUMN_COUNT && (version == 1 || version == 3) &&
                      read_augmentation(letters, &in, common);
    program->common = in;
    return understood && !in.failed;
}

static bool find_program(const zp_unwind_data *data, uintptr_t address, common_entry *common,
                         zp_frame_program *program) {
    zp_reader in = entry_at(data, find_description(data, address));
    uintptr_t common_address = (uintptr_t)in.next;
    common_address -= zp_read_fixed(&in, 4);
    if (in.failed || !read_common(entry_at(data, common_address), common, program)) return false;

    program->function = read_encoded(&in, common->address_encoding);
    uint64_t size_bytes = read_encoded(&in, common->address_encoding & ENCODING_FORMAT_MASK);
    if (common->has_augmentation_data) zp_read_part(&in, zp_read_uleb(&in));
    program->own = in;
    return !in.failed && address >= program->function && address - program->function < size_bytes;
}

zp_rule zp_eh_frame_rule(const zp_unwind_data *data, uintptr_t address, uintptr_t *function) {
    common_entry common = {0};
    zp_frame_program program = {0};
    if (!find_program(data, address, &common, &program)) return (zp_rule){.kind = ZP_RULE_MISSING};
    *function = program.function;
    zp_rule rule = common.is_signal_frame ? (zp_rule){.kind = ZP_RULE_SIGNAL}
                                          : zp_frame_program_rule(&program, address);
    rule.flags |= ZP_RULE_HAS_TABLES;
    return rule;
}

bool zp_eh_frame_unwind(const zp_unwind_data *data, uintptr_t address, zp_registers *frame) {
    common_entry common = {0};
    zp_frame_program program = {0};
    return find_program(data, address, &common, &program) &&
           zp_frame_program_unwind(&program, address, frame);
}

#include "instruction.h"

/* What follows each opcode, in rows of 16.
 *   .  nothing      m  a ModRM operand       p  it is a prefix     r  it is a REX prefix
 *   b  a byte       B  ModRM and a byte      w  two bytes          e  three bytes
 *   z  2 or 4 bytes, by operand size         Z  ModRM and those    v  2, 4 or 8 bytes
 *   d  four bytes   D  ModRM and those       a  an address         x  it is invalid or an escape */
static const char plain_forms[] = "mmmmbzxxmmmmbzxx"
                                  "mmmmbzxxmmmmbzxx"
                                  "mmmmbzpxmmmmbzpx"
                                  "mmmmbzpxmmmmbzpx"
                                  "rrrrrrrrrrrrrrrr"
                                  "................"
                                  "xxxmppppzZbB...."
                                  "bbbbbbbbbbbbbbbb"
                                  "BZxBmmmmmmmmmmmm"
                                  "..........x....."
                                  "aaaa....bz......"
                                  "bbbbbbbbvvvvvvvv"
                                  "BBw.xxBZe.w..bx."
                                  "mmmmxxx.mmmmmmmm"
                                  "bbbbbbbbddxb...."
                                  "p.pp..mm......mm";
static const char escaped_forms[] = "mmmmx.....x.xm.B"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmxxxxmmmmmmmm"
                                    "......x.xxxxxxxx"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "BBBBmmm.mmmmmmmm"
                                    "dddddddddddddddd"
                                    "mmmmmmmmmmmmmmmm"
                                    "...mBmmm...mBmmm"
                                    "mmmmmmmmmmBmmmmm"
                                    "mmBmBBBm........"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

typedef struct {
    const uint8_t *code;
    size_t at, size; /* `at` may pass `size`, and zeros are read there */
    uint8_t rex;
    bool has_short_operand, has_short_address;
} decoder;

static uint8_t peek(const decoder *in) {
    return in->at < in->size ? in->code[in->at] : 0;
}

static uint8_t take(decoder *in) {
    uint8_t byte = peek(in);
    in->at++;
    return byte;
}

/* Of more than four bytes, only the low four are kept. */
static int32_t take_signed(decoder *in, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)take(in) << 8 * i;
    return size == 1 ? (int8_t)value : (int32_t)value;
}

static uint8_t take_prefixes(decoder *in) {
    for (;;) {
        uint8_t byte = take(in);
        char form = plain_forms[byte];
        if (form != 'p' && form != 'r') return byte;
        in->rex = form == 'r' ? byte : 0;
        in->has_short_operand |= byte == 0x66;
        in->has_short_address |= byte == 0x67;
    }
}

static char take_vector_opcode(decoder *in, uint8_t escape) {
    static const char form_of_map[] = "xxmBxmmxBmD";
    unsigned map = escape == 0xc5 ? 1 : peek(in) & (escape == 0x62 ? 0x07 : 0x1f);
    in->at += escape == 0xc5 ? 1 : escape == 0x62 ? 3 : 2;
    uint8_t opcode = take(in);
    if (map == 1) return escaped_forms[opcode];
    return map < sizeof form_of_map - 1 ? form_of_map[map] : 'x';
}

/* Returns its form. */
static char take_opcode(decoder *in, uint16_t *opcode) {
    uint8_t first = take_prefixes(in);
    *opcode = ZP_OPCODE_VECTOR;
    if (first == 0xc4 || first == 0xc5 || first == 0x62 || (first == 0x8f && peek(in) & 0x18))
        return take_vector_opcode(in, first);
    if (first != 0x0f) {
        *opcode = first;
        bool is_test = (first == 0xf6 || first == 0xf7) && !(peek(in) & 0x30);
        return is_test ? "BZ"[first & 1] : plain_forms[first];
    }
    uint8_t second = take(in);
    if (second == 0x38 || second == 0x3a) {
        take(in);
        return second == 0x38 ? 'm' : 'B';
    }
    *opcode = ZP_OPCODE_ESCAPED + second;
    return escaped_forms[second];
}

static void take_operands(decoder *in, zp_instruction *decoded) {
    uint8_t modrm = take(in), mode = modrm >> 6, base = modrm & 7;
    decoded->reg = (modrm >> 3 & 7) | (in->rex & REX_R ? 8 : 0);
    decoded->is_memory = mode != 3;
    bool has_sib = decoded->is_memory && base == 4, has_index = false;
    if (has_sib) {
        uint8_t sib = take(in);
        has_index = (sib >> 3 & 7) != 4 || in->rex & REX_X;
        base = sib & 7;
    }
    bool has_no_base = mode == 0 && base == 5;
    decoded->displacement = take_signed(in, mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
    decoded->base = base | (in->rex & REX_B ? 8 : 0);
    if (has_index || has_no_base) decoded->base = has_sib ? ZP_BASE_OTHER : ZP_BASE_RIP;
}

static size_t immediate_bytes(const decoder *in, char form) {
    size_t by_operand = in->has_short_operand && !(in->rex & REX_W) ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
    case 'D':
        return 4;
    case 'z':
    case 'Z':
        return by_operand;
    case 'v':
        return in->rex & REX_W ? 8 : by_operand;
    case 'a':
        return in->has_short_address ? 4 : 8;
    default:
        return 0;
    }
}

bool zp_instruction_decode(const uint8_t *code, const uint8_t *end, zp_instruction *decoded) {
    size_t size = (size_t)(end - code);
    decoder in = {.code = code, .size = size < ZP_INSTRUCTION_BYTES ? size : ZP_INSTRUCTION_BYTES};
    *decoded = (zp_instruction){0};
    char form = take_opcode(&in, &decoded->opcode);
    decoded->is_wide = in.rex & REX_W;
    decoded->base = (decoded->opcode & 7) | (in.rex & REX_B ? 8 : 0);
    if (form == 'm' || (form >= 'A' && form <= 'Z')) take_operands(&in, decoded);
    decoded->immediate = take_signed(&in, immediate_bytes(&in, form));
    decoded->size_bytes = (uint8_t)in.at;
    return form != 'x' && in.at <= in.size;
}

#include "instruction.h"

#include "machine/frames.h"

static uint32_t bits(uint32_t word, unsigned low, unsigned count) {
    return word >> low & ((UINT32_C(1) << count) - 1);
}

static int64_t signed_bits(uint32_t word, unsigned low, unsigned count) {
    return (int32_t)(word << (32 - low - count)) >> (32 - count);
}

/* In most places the stack pointer's number means the zero register. */
static uint8_t register_at(uint32_t word, unsigned low) {
    return bits(word, low, 5) == ZP_REGISTER_SP ? ZP_NO_REGISTER : (uint8_t)bits(word, low, 5);
}

static zp_instruction of_kind(zp_operation operation, int64_t amount) {
    return (zp_instruction){operation, ZP_NO_REGISTER, ZP_NO_REGISTER, ZP_NO_REGISTER, amount, 0};
}

static zp_instruction decode_control(uint32_t word) {
    if ((word & 0x7c000000) == 0x14000000) /* b, bl */
        return of_kind(word >> 31 ? ZP_CALL : ZP_JUMP, signed_bits(word, 0, 26) * 4);
    if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) /* b.cond, cbz */
        return of_kind(ZP_BRANCH, signed_bits(word, 5, 19) * 4);
    if ((word & 0x7e000000) == 0x36000000) /* tbz */
        return of_kind(ZP_BRANCH, signed_bits(word, 5, 14) * 4);
    if ((word & 0xff000000) == 0xd4000000 && word != ZP_INSTRUCTION_SYSTEM_CALL)
        return of_kind(ZP_TRAP, 0);
    zp_instruction it = of_kind(ZP_OTHER, 0);
    if ((word & 0xfe000000) == 0xd6000000) { /* br, blr and ret, which may authenticate */
        static const zp_operation kinds[] = {ZP_JUMP_TO_REGISTER, ZP_CALL, ZP_RETURN, ZP_TRAP};
        it.operation = kinds[bits(word, 21, 2)];
        it.base = register_at(word, 5) == ZP_NO_REGISTER ? ZP_REGISTER_LINK : register_at(word, 5);
    } else if ((word & 0xffe00000) == 0xd5200000) { /* mrs */
        it.target = register_at(word, 0);
    }
    return it;
}

/* `mode` is 1 if the base moves after the access, and 3 if before. */
static zp_instruction with_address(zp_instruction it, int64_t offset, uint32_t mode) {
    it.amount = mode == 1 ? 0 : offset;
    it.step = mode & 1 ? offset : 0;
    return it;
}

static zp_instruction decode_memory(uint32_t word) {
    bool is_vector = bits(word, 26, 1), is_pair = (word & 0x38000000) == 0x28000000;
    bool is_single = (word & 0x38000000) == 0x38000000;
    bool is_load = is_single && !is_vector ? bits(word, 22, 2) : bits(word, 22, 1);
    bool is_whole =
        !is_vector && (is_pair ? word >> 30 == 2 : word >> 30 == 3 && !bits(word, 23, 1));
    zp_instruction it = of_kind(is_load ? ZP_LOAD : ZP_STORE, 0);
    it.base = (uint8_t)bits(word, 5, 5);
    if (is_whole || (is_load && !is_vector)) {
        it.target = register_at(word, 0);
        if (is_pair) it.second = register_at(word, 10);
    }
    if (is_load && !is_whole) it.operation = ZP_OTHER;
    if (is_pair) {
        unsigned scale = is_vector ? 2 + (word >> 30) : 2 + (word >> 31);
        return with_address(it, signed_bits(word, 15, 7) * (1 << scale), bits(word, 23, 2));
    }
    if (is_single && bits(word, 24, 1)) return with_address(it, bits(word, 10, 12) * 8L, 0);
    if (is_single && !bits(word, 21, 1))
        return with_address(it, signed_bits(word, 12, 9), bits(word, 10, 2));
    /* An index, a literal or an atomic operation. */
    it = of_kind(ZP_OTHER, 0);
    if (!is_vector && (is_load || (word & 0x3b000000) == 0x18000000))
        it.target = register_at(word, 0);
    return it;
}

static zp_instruction decode_arithmetic(uint32_t word) {
    zp_instruction it = of_kind(ZP_OTHER, 0);
    int64_t sign = bits(word, 30, 1) ? -1 : 1;
    uint8_t target = (uint8_t)bits(word, 0, 5), base = (uint8_t)bits(word, 5, 5);
    if ((word & 0xbf800000) == 0x91000000) { /* add and sub of a constant */
        int64_t amount = (int64_t)bits(word, 10, 12) << 12 * bits(word, 22, 1);
        return (zp_instruction){ZP_ADD, target, ZP_NO_REGISTER, base, sign * amount, 0};
    }
    if ((word & 0xbfe0fc00) == 0x8b206000) /* the form of add and sub that may name sp */
        return (zp_instruction){ZP_ADD_REGISTER, target, register_at(word, 16), base, sign, 0};
    it.target = register_at(word, 0);
    if ((word & 0xffe0ffe0) == 0xaa0003e0 && register_at(word, 16) != ZP_NO_REGISTER) { /* mov */
        it.operation = ZP_ADD;
        it.base = register_at(word, 16);
    } else if ((word & 0x5fc00000) == 0x52800000) { /* movz and movk, in the low half */
        it.operation = bits(word, 29, 1) ? ZP_INSERT : ZP_CONSTANT;
        it.amount = (int64_t)bits(word, 5, 16) << 16 * bits(word, 21, 1);
    } else if ((word & 0x7f800000) == 0x12000000 || (word & 0x3fe00000) == 0x0b200000) {
        it.target = target; /* and with a constant, or add with an extension: they may set sp */
    } else if ((word & 0x1fe00000) == 0x1a400000) {
        it.target = ZP_NO_REGISTER; /* ccmp has flags there */
    }
    return it;
}

zp_instruction zp_instruction_at(uintptr_t address) {
    uint32_t word = *(const uint32_t *)address;
    if ((word & 0x1c000000) == 0x14000000) return decode_control(word);
    if ((word & 0x0a000000) == 0x08000000) return decode_memory(word);
    if ((word & 0x1c000000) == 0x10000000 || (word & 0x0e000000) == 0x0a000000)
        return decode_arithmetic(word);
    zp_instruction it = of_kind(word >> 16 ? ZP_OTHER : ZP_TRAP, 0);
    if ((word & 0xffa0f000) == 0x04205000) it.target = (uint8_t)bits(word, 0, 5); /* addvl */
    return it;
}

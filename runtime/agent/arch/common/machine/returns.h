/* Finding a caller from the instructions alone, for code whose unwind tables are missing or wrong.
 *
 * Searching the stack for something like a return address would find those that earlier calls left
 * there. So the code is read forward to a `ret`, to see which word that will take. Nothing outside
 * the given zp_code is read, and nothing is called. */
#ifndef ZP_AGENT_MACHINE_RETURNS_H
#define ZP_AGENT_MACHINE_RETURNS_H

#include "machine/frames.h"

typedef struct {
    uintptr_t start, end;
} zp_code;

#define ZP_FORMULA_LOADS 2

/* A value, from the registers as they are now: the register plus offsets[0], and then for each
 * load the word at that address plus the next offset. */
typedef struct {
    uint8_t base; /* DWARF's number; from ZP_REGISTER_COUNT on, the value is unknown */
    uint8_t loads;
    int32_t offsets[ZP_FORMULA_LOADS + 1];
} zp_formula;

typedef struct {
    /* What they hold after the return. The return address is in the link register, or
     * without one just below that stack pointer. */
    zp_formula registers[ZP_REGISTER_COUNT];
    bool is_certain; /* nothing was assumed about where a jump or a call leads */
    /* With a link register: the way passed a call, which may never return. The way would then have
     * gone on in other code, and taken the return address from a wrong place. */
    bool has_passed_call;
} zp_return;

/* `address` is that of an instruction. With `is_in_call` it is where a call will return. */
bool zp_code_find_return(zp_code code, uintptr_t address, bool is_in_call, zp_return *found);

/* Whether a call instruction ends at `address`. */
bool zp_code_follows_call(zp_code code, uintptr_t address);

/* Whether this is the return address that Go gives the first function of a goroutine. */
bool zp_code_ends_goroutine(zp_code code, uintptr_t address);

#endif

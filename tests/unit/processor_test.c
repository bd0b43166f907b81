/* The stubs of aarch64's PLT, as GNU ld and lld write them with and without branch protection. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "abi/processor.h"

#define LANDING 0xd503245f      /* bti c */
#define AUTHENTICATE 0xd503219f /* autia1716 */
#define JUMP 0xd61f0220         /* br x17 */
#define NOTHING 0xd503201f      /* nop */
/* adrp, ldr and add, for the slots at 0x20000 and 0x20008 from the first page. */
#define LOAD_FIRST 0x90000110, 0xf9400211, 0x91000210
#define LOAD_SECOND 0x90000110, 0xf9400611, 0x91002210

static uint64_t slot_at(const uint32_t *code, size_t size_bytes, size_t index) {
    const Elf64_Ehdr header = {.e_ident = {[EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB},
                               .e_machine = EM_AARCH64};
    const zp_plt plt = {(const uint8_t *)code, size_bytes, .address = 0x400600};
    return zp_processor_of(&header)->stub_slot(&plt, index * sizeof *code);
}

static void every_instruction_of_a_stub_leads_to_its_slot(void **state) {
    (void)state;
    const uint32_t plain[] = {LOAD_FIRST, JUMP, LOAD_SECOND, JUMP};
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(slot_at(plain, sizeof plain, i), i < 4 ? 0x420000 : 0x420008);
    const uint32_t guarded[] = {LANDING, LOAD_FIRST,  AUTHENTICATE, JUMP,
                                LANDING, LOAD_SECOND, AUTHENTICATE, JUMP};
    for (size_t i = 0; i < 12; i++)
        assert_int_equal(slot_at(guarded, sizeof guarded, i), i < 6 ? 0x420000 : 0x420008);
}

static void a_slot_may_be_below_its_stub(void **state) {
    (void)state;
    const uint32_t code[] = {0xf0fffff0, 0xf9400611, 0x91002210, JUMP};
    assert_int_equal(slot_at(code, sizeof code, 0), 0x3ff008);
}

static void other_code_has_no_slot(void **state) {
    (void)state;
    const uint32_t code[] = {NOTHING, JUMP, LOAD_FIRST};
    for (size_t i = 0; i < 7; i++) assert_int_equal(slot_at(code, sizeof code, i), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_of_a_stub_leads_to_its_slot),
        cmocka_unit_test(a_slot_may_be_below_its_stub),
        cmocka_unit_test(other_code_has_no_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* How each file was compiled, from the pass's section. */
#include "abi/compile_commands.h"
#include "writer/symbols/binary.h"

void zp_binary_visit_commands(zp_binary *binary, zp_command_visitor *visit, void *context) {
    if (!binary->debug_info) return;
    Elf *elf = binary->debug_elf ? binary->debug_elf : binary->elf;
    zp_byte_view table = zp_elf_contents(elf, zp_elf_section(elf, ZP_COMPILE_COMMANDS_SECTION));
    for (size_t at = 0; at < table.size_bytes;) {
        zp_compile_command command;
        const char **texts[] = {&command.version, &command.folder, &command.file, &command.flags};
        for (size_t i = 0; i < ZP_COUNT_OF(texts); i++) {
            *texts[i] = (const char *)table.data + at;
            at += strnlen(*texts[i], table.size_bytes - at) + 1;
            if (at > table.size_bytes) return;
        }
        visit(&command, context);
    }
}

/* What each source file held when it was compiled, from DWARF 5 or from the pass's section. */
#include "abi/source_digests.h"
#include "writer/base/files.h"
#include "writer/symbols/binary.h"

void zp_binary_visit_digests(zp_binary *binary, zp_digest_visitor *visit, void *context) {
    if (!binary->debug_info) return;
    zp_debug_info_visit_digests(binary->debug_info, visit, context);
    Elf *elf = binary->debug_elf ? binary->debug_elf : binary->elf;
    zp_byte_view table = zp_elf_contents(elf, zp_elf_section(elf, ZP_SOURCE_DIGESTS_SECTION));
    for (size_t at = 0; table.size_bytes - at > ZP_SOURCE_DIGEST_BYTES;) {
        const uint8_t *digest = table.data + at;
        const char *name = (const char *)digest + ZP_SOURCE_DIGEST_BYTES;
        at += ZP_SOURCE_DIGEST_BYTES;
        at += strnlen(name, table.size_bytes - at) + 1;
        if (at > table.size_bytes) return;
        zp_pool scratch = {0};
        visit(zp_file_resolve(&scratch, NULL, name), digest, context);
        zp_pool_free(&scratch);
    }
}

/* A 64-bit ELF file, mapped through libelf. It holds no descriptor. */
#ifndef ZP_WRITER_ELF_FILE_H
#define ZP_WRITER_ELF_FILE_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size_bytes;
} zp_byte_view;

static inline bool zp_byte_view_equal(zp_byte_view a, zp_byte_view b) {
    return a.size_bytes == b.size_bytes && (!a.size_bytes || !memcmp(a.data, b.data, a.size_bytes));
}

/* NULL if the file is not 64-bit ELF. The caller keeps `fd`, and ends the result with zp_elf_close.
 */
Elf *zp_elf_from_fd(int fd);
Elf *zp_elf_open(const char *path);
/* The same for a file's bytes, which are from malloc. It takes them over, even if it fails. */
Elf *zp_elf_from_memory(zp_byte_view bytes);
void zp_elf_close(Elf *elf);

/* The section of that name, if it has contents. ".debug_x" also finds the older ".zdebug_x". */
Elf_Scn *zp_elf_section(Elf *elf, const char *name);

/* The contents of `section`, inflated if need be. Empty if it is NULL or cannot be read. */
zp_byte_view zp_elf_contents(Elf *elf, Elf_Scn *section);

/* Empty if it has none. */
zp_byte_view zp_elf_build_id(Elf *elf);

#endif

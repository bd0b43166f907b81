/* The two kinds of compression in ELF files that libelf may not undo itself. */
#ifndef ZP_WRITER_COMPRESSION_H
#define ZP_WRITER_COMPRESSION_H

#include "writer/base/elf_file.h"

/* The caller frees the data of each result. It is empty if `packed` is damaged. */
zp_byte_view zp_unpack_zstd(zp_byte_view packed, uint64_t size_bytes);
zp_byte_view zp_unpack_xz(zp_byte_view packed);

#endif

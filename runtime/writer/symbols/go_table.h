/* Go's runtime needs its functions' names, so even a stripped Go program has them, in .gopclntab.
 */
#ifndef ZP_WRITER_GO_TABLE_H
#define ZP_WRITER_GO_TABLE_H

#include "writer/base/elf_file.h"

/* The name of the function that holds `address`, and its start; or NULL. `table` is the section's
 * contents. Only the layout of Go 1.18 and later is read. */
const char *zp_go_function_find(zp_byte_view table, uint64_t address, uint64_t *start);

#endif

/* What a function's result and parameters say about whether it could be an allocator's wrapper. */
#ifndef ZP_WRITER_SIGNATURE_H
#define ZP_WRITER_SIGNATURE_H

#include "writer/dwarf/unit.h"

/* ZP_RESULT_UNKNOWN if the entry has no types, as in terse debug information. */
zp_result_kind zp_signature_result(const zp_dwarf_file *file, Dwarf_Die function);

#endif

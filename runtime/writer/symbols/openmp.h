/* Finds the function that holds an OpenMP region, where the compiler's name for it does not say. */
#ifndef ZP_WRITER_OPENMP_H
#define ZP_WRITER_OPENMP_H

#include "writer/symbols/binary.h"

/* The region has code at `address`, and begins at `start` in the source. */
zp_symbol_names zp_openmp_region_names(zp_binary *binary, uint64_t address, zp_position start);

#endif

#!/bin/sh
# Does without a linker what image.ld does: assemble.sh ASSEMBLY IMAGE OBJCOPY CLANG [FLAG...]
#
# Once code and constants are in one section and no symbol is global, the assembler can resolve
# every reference by itself.
set -eu
assembly=$1 image=$2 objcopy=$3
shift 3

sed -E -e '/^\s*\.(globl|hidden)\s/d' \
    -e 's/^\s*\.section\s+\.text\.zp_bootstrap_start,.*/.text 0/' \
    -e 's/^\s*\.section\s+\.(text|rodata).*/.text 1/' "$assembly" >"$image.s"
"$@" -c "$image.s" -o "$image.o"
if grep -qaF .rela.text "$image.o"; then
    echo "the bootstrap may have no variables and no tables of pointers, and call no library" >&2
    exit 1
fi
"$objcopy" -I elf64-little -O binary -j .text "$image.o" "$image"

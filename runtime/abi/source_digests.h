/* What the pass saw of the source files, where debug information has no checksums of them.
 *
 * The section is not loaded. It is a run of entries: a file's MD5, then its name as the debug
 * information has it, then NUL. It holds no path that -ffile-prefix-map has hidden. */
#ifndef ZP_ABI_SOURCE_DIGESTS_H
#define ZP_ABI_SOURCE_DIGESTS_H

/* The name makes strip and objcopy treat it as debug information. */
#define ZP_SOURCE_DIGESTS_SECTION ".debug_zprof_sources"
#define ZP_SOURCE_DIGEST_BYTES 16

#endif

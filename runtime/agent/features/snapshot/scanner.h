/* The copy of the process that scans the heap. It has one thread, and nothing that it does can
 * reach the program. So its parts keep their state in globals, never free, and on any failure
 * report it and end the process. Those globals are scanned too, so none may point into a block.
 *
 *   pages.c  what can be read     blocks.c  the live blocks, and which one an address is in
 *   roots.c  where to start       scanner.c  the pointers, and the file
 *   resizes.c  the blocks that are in realloc */
#ifndef ZP_AGENT_SNAPSHOT_SCANNER_H
#define ZP_AGENT_SNAPSHOT_SCANNER_H

#include "features/snapshot/kernel.h"
#include "features/snapshot/stop.h"

#define ZP_SCAN_BINARY_LIMIT 16384
#define ZP_SCAN_NOW SIGUSR1

typedef struct {
    uintptr_t start, end;
} zp_range;

typedef struct {
    zp_range range;
    uintptr_t load_bias;
    uint32_t module;
} zp_loaded_binary;

/* What the process tells its copy. */
typedef struct {
    long fd; /* of the file, which is locked and holds `header` */
    zp_snapshot_header header;
    _Atomic uint32_t *flags; /* of the record, for ZP_SNAPSHOT_DETACHED */
    bool has_untracked_blocks;
    uint64_t delay_ns; /* the scan starts after this, on ZP_SCAN_NOW, or when `pid` has ended */
    long pid;
    size_t binary_count;
    zp_loaded_binary binaries[ZP_SCAN_BINARY_LIMIT];
    zp_kernel_words kernel;
    zp_world world;
} zp_scan_request;

/* Fills the binaries and the kernel's words. This runs in the process, which alone may add modules
 * to the recording. */
void zp_scan_prepare(zp_scan_request *request);

_Noreturn void zp_scan(const zp_scan_request *request);

/* The rest is for the scanner's parts. */

_Noreturn void zp_scan_fail(zp_snapshot_fault fault, long error);

/* Zeroed, and taking room only where it is touched. */
void *zp_scan_map(size_t size_bytes);

typedef struct {
    void *items;
    size_t count, capacity_bytes;
} zp_scan_list;

/* Returns a new last item. The items may move. */
void *zp_scan_list_add(zp_scan_list *list, size_t item_bytes);

/* Sorts items of two words by the first. */
void zp_sort_by_address(void *items, size_t count);

#endif

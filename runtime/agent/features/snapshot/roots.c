/* A root is a binary's data, a part of a thread, or anonymous memory that is nothing else. What
 * must not be one is whatever has stale pointers: the allocator's free space, the dead end of a
 * stack, the stack of a thread that has ended, and the agent's own memory. */
#include "features/snapshot/roots.h"

#include "base/maps.h"
#include "base/memory.h"
#include "base/settings.h"
#include "core/process/linkage.h"
#include "core/process/thread.h"
#include "core/unwind/modules.h"
#include "features/mappings/mappings.h"
#include "features/snapshot/blocks.h"
#include "features/snapshot/pages.h"
#include "libc/arenas.h"
#include "libc/threads.h"

#include <dlfcn.h>
#include <link.h>

#define WORD_BYTES sizeof(uintptr_t)
#define FIBER_STACK_BYTES ((size_t)8 << 20)
#define LARGEST_ROOT_BYTES ((size_t)UINT32_MAX * WORD_BYTES)

static uintptr_t first_thread_pointer;

static zp_scan_list roots, claimed;
static zp_scan_list stacks; /* of zp_thread_mapping, for running and ended threads */

void zp_roots_start(void) {
    first_thread_pointer = (uintptr_t)__builtin_thread_pointer();
}

static bool list_binary(const zp_region *region, void *context) {
    zp_scan_request *request = context;
    zp_kernel_words_add_ring(&request->kernel, region);
    struct dl_find_object object;
    if (!region->writable || region->shared || _dl_find_object((void *)region->start, &object) != 0)
        return true;
    const zp_module *module = zp_module_at(region->start);
    uintptr_t end = zp_round_up((uintptr_t)object.dlfo_map_end, WORD_BYTES);
    request->binaries[request->binary_count++] =
        (zp_loaded_binary){{region->start, end < region->end ? end : region->end},
                           object.dlfo_link_map ? object.dlfo_link_map->l_addr : 0,
                           module ? module->record->id : 0};
    return request->binary_count < ZP_SCAN_BINARY_LIMIT;
}

void zp_scan_prepare(zp_scan_request *request) {
    zp_kernel_words_read(&request->kernel);
    request->binary_count = 0;
    zp_maps_visit(list_binary, request);
}

static void claim(uintptr_t start, uintptr_t end) {
    *(zp_range *)zp_scan_list_add(&claimed, sizeof(zp_range)) = (zp_range){start, end};
}

static void add_root(zp_snapshot_root root, zp_root_kind kind, uintptr_t start, uintptr_t end) {
    root.kind = kind;
    root.linked_address += -start % WORD_BYTES;
    for (start = zp_round_up(start, WORD_BYTES); start < end; start += root.size_bytes) {
        root.address = start;
        root.size_bytes = zp_smaller(end - start, LARGEST_ROOT_BYTES);
        *(zp_snapshot_root *)zp_scan_list_add(&roots, sizeof root) = root;
        root.linked_address += root.size_bytes;
    }
}

static void find_stacks_in(zp_range part, void *unused) {
    (void)unused;
    for (uintptr_t page = part.start; page < part.end; page += ZP_PAGE_BYTES) {
        if (zp_is_in_block(page)) continue;
        zp_thread_mapping found = zp_thread_mapping_within(page, page + ZP_PAGE_BYTES);
        if (found.end) *(zp_thread_mapping *)zp_scan_list_add(&stacks, sizeof found) = found;
    }
}

static uintptr_t thread_pointer_for(uintptr_t sp) {
    const zp_thread_mapping *all = stacks.items;
    for (size_t i = 0; i < stacks.count; i++)
        if (sp >= all[i].start && sp < all[i].end) return all[i].thread_pointer;
    return 0;
}

static void find_stacks(void) {
    size_t count;
    const zp_scan_region *regions = zp_scan_regions(&count);
    for (const zp_scan_region *region = regions; region < regions + count; region++) {
        zp_range range = region->range;
        if (!region->is_anonymous || !region->is_data || region->is_break ||
            region->is_first_stack || zp_memory_holds(range.start))
            continue;
        if (range.start % ZP_GLIBC_HEAP_BYTES == 0)
            range.start += zp_glibc_heap_bytes_at(range.start);
        if (range.start < range.end) zp_pages_visit(range, find_stacks_in, NULL);
    }
}

/* Memory that the program gave a thread may have been reused, unless that is all of its region. */
static void claim_stacks(void) {
    const zp_thread_mapping *all = stacks.items;
    for (const zp_thread_mapping *stack = all; stack < all + stacks.count; stack++) {
        zp_range region = zp_region_at(stack->thread_pointer)->range;
        if (stack->has_guard || (stack->start <= region.start && stack->end == region.end))
            claim(stack->start, stack->end);
    }
}

static size_t executable_tls_bytes(void) {
    const Elf64_Phdr *segments = (const Elf64_Phdr *)zp_settings.program_headers;
    for (size_t i = 0; i < zp_settings.program_header_count; i++)
        if (segments[i].p_type == PT_TLS) return segments[i].p_memsz;
    return 0;
}

/* Each of these two returns where the thread's descriptor and static TLS start. */

static uintptr_t add_tls_above(zp_snapshot_root root, uintptr_t tp, const zp_scan_region *region) {
    uintptr_t start = zp_larger(tp - ZP_THREAD_POINTER_OFFSET, region->range.start);
    uintptr_t end = zp_smaller(tp + ZP_TLS_BYTES_ABOVE, region->range.end);
    uintptr_t own_start = executable_tls_bytes() ? zp_tls_block(tp, 1) : tp;
    if (own_start < tp || own_start > end) own_start = tp;
    uintptr_t own_end =
        zp_smaller(zp_round_up(own_start + executable_tls_bytes(), WORD_BYTES), end);
    add_root(root, ZP_ROOT_EXECUTABLE_TLS, own_start, own_end);
    add_root(root, ZP_ROOT_LIBRARY_TLS, start, own_start);
    add_root(root, ZP_ROOT_LIBRARY_TLS, own_end, end);
    claim(start, end);
    return start;
}

static uintptr_t add_tls_below(zp_snapshot_root root, uintptr_t tp, const zp_scan_region *region) {
    uintptr_t start = tp, own_start = tp;
    for (size_t module = 1, count = zp_tls_module_count(tp); module <= count; module++) {
        uintptr_t block = zp_tls_block(tp, module);
        if (block < region->range.start || block >= tp || zp_is_in_block(block)) continue;
        start = zp_smaller(start, block);
        if (module == 1 && executable_tls_bytes()) own_start = block;
    }
    start = zp_larger(start - ZP_SPARE_TLS_BYTES, region->range.start);
    uintptr_t end = zp_smaller(tp + ZP_DESCRIPTOR_BYTES, region->range.end);
    add_root(root, ZP_ROOT_EXECUTABLE_TLS, own_start, tp);
    add_root(root, ZP_ROOT_LIBRARY_TLS, start, own_start);
    add_root(root, ZP_ROOT_LIBRARY_TLS, tp, end);
    claim(start, end);
    return start;
}

static const zp_scan_region *first_stack(void) {
    size_t count;
    const zp_scan_region *regions = zp_scan_regions(&count);
    while (count-- > 0)
        if (regions[count].is_first_stack) return &regions[count];
    return NULL;
}

/* A stack or descriptor that lies in a block is scanned with it, since a register leads there. */
static void add_thread(const zp_stopped_thread *thread) {
    const zp_thread *slot = zp_thread_with_tid(thread->tid);
    zp_snapshot_root root = {.thread = slot ? slot->entry : ZP_NO_THREAD, .tid = thread->tid};
    add_root(root, ZP_ROOT_REGISTERS, (uintptr_t)thread->registers,
             (uintptr_t)(thread->registers + thread->register_count));
    if (slot && slot->resize.address)
        add_root(root, ZP_ROOT_REGISTERS, (uintptr_t)&slot->resize.address,
                 (uintptr_t)(&slot->resize.address + 1));
    uintptr_t sp = thread->sp, tp = thread->tp;
    const zp_scan_region *current = zp_region_at(sp);
    if (!tp && current)
        tp = current->is_first_stack ? first_thread_pointer : thread_pointer_for(sp);

    const zp_scan_region *home = zp_is_in_block(tp) ? NULL : zp_region_at(tp);
    zp_range own = {0};
    if (home)
        own = (zp_range){home->range.start,
                         (ZP_TLS_BYTES_ABOVE ? add_tls_above : add_tls_below)(root, tp, home)};
    uintptr_t mapping_start = zp_thread_mapping_of(tp - ZP_THREAD_POINTER_OFFSET).start;
    own.start = zp_smaller(zp_larger(own.start, mapping_start), own.end);
    if (tp == first_thread_pointer) own = first_stack() ? first_stack()->range : (zp_range){0};
    bool is_on_own = sp >= own.start && sp < own.end;
    claim(own.start, own.end);
    add_root(root, ZP_ROOT_STACK, is_on_own ? sp : own.start, own.end);
    if (is_on_own || !current || !current->is_anonymous || current->is_break || zp_is_in_block(sp))
        return;
    uintptr_t end = zp_smaller(current->range.end, sp + FIBER_STACK_BYTES);
    add_root(root, ZP_ROOT_STACK, sp, end);
    claim(sp, end);
}

static void claim_arenas(zp_range range) {
    for (uintptr_t heap = zp_round_up(range.start, ZP_GLIBC_HEAP_BYTES); heap < range.end;
         heap += ZP_GLIBC_HEAP_BYTES) {
        size_t size_bytes = zp_glibc_heap_bytes_at(heap);
        if (size_bytes) claim(heap, heap + size_bytes);
    }
}

/* For memory in which nothing tells the allocator's parts from the program's, but their record. */
static void claim_all_but_mappings(zp_range range) {
    for (zp_extent own; zp_mappings_find_locked(range.start, range.end, &own);
         range.start = own.end) {
        uintptr_t end = own.may_be_allocators ? own.end : own.start;
        if (end > range.start) claim(range.start, end);
    }
    if (range.start < range.end) claim(range.start, range.end);
}

static bool may_be_root(const zp_scan_region *region) {
    return (region->is_anonymous && region->is_data) || region->is_shared_memory;
}

static void claim_stale_memory(bool has_untracked_blocks) {
    size_t count;
    const zp_mapping *mappings = zp_memory_mappings(&count);
    for (size_t i = 0; i < count; i++)
        claim((uintptr_t)mappings[i].start, (uintptr_t)mappings[i].start + mappings[i].size_bytes);
    const zp_scan_region *regions = zp_scan_regions(&count);
    for (const zp_scan_region *region = regions; region < regions + count; region++) {
        if (!may_be_root(region)) continue;
        if (region->is_first_stack)
            claim(region->range.start, region->range.end);
        else if (has_untracked_blocks)
            continue;
        else if (region->is_break || !zp_heap_is_glibcs())
            claim_all_but_mappings(region->range);
        else if (region->is_anonymous)
            claim_arenas(region->range);
    }
}

static void add_unclaimed(zp_root_kind kind) {
    const zp_snapshot_root root = {.thread = ZP_NO_THREAD};
    zp_sort_by_address(claimed.items, claimed.count);
    const zp_range *next = claimed.items, *last = next + claimed.count;
    uintptr_t covered_to = 0;
    size_t count;
    const zp_scan_region *regions = zp_scan_regions(&count);
    for (const zp_scan_region *region = regions; region < regions + count; region++) {
        if (!may_be_root(region)) continue;
        for (; next < last && next->start < region->range.end; next++) {
            add_root(root, kind, zp_larger(covered_to, region->range.start), next->start);
            covered_to = zp_larger(covered_to, next->end);
        }
        add_root(root, kind, zp_larger(covered_to, region->range.start), region->range.end);
    }
}

zp_scan_list zp_roots_collect(const zp_scan_request *request, zp_scan_list resized) {
    for (size_t i = 0; i < resized.count; i++) {
        zp_range place = ((zp_range *)resized.items)[i];
        add_root((zp_snapshot_root){.thread = ZP_NO_THREAD}, ZP_ROOT_RESIZED, place.start,
                 place.end);
        claim(place.start, place.end);
    }
    for (size_t i = 0; i < request->binary_count; i++) {
        const zp_loaded_binary *binary = &request->binaries[i];
        zp_snapshot_root root = {.module = binary->module,
                                 .thread = ZP_NO_THREAD,
                                 .linked_address = binary->range.start - binary->load_bias};
        add_root(root, ZP_ROOT_GLOBALS, binary->range.start, binary->range.end);
        claim(binary->range.start, binary->range.end);
    }
    const zp_kernel_words *kernel = &request->kernel;
    add_root((zp_snapshot_root){.thread = ZP_NO_THREAD}, ZP_ROOT_KERNEL, (uintptr_t)kernel->words,
             (uintptr_t)(kernel->words + kernel->count));
    find_stacks();
    for (size_t i = 0; i < request->world.count; i++)
        if (request->world.threads[i].sp) add_thread(&request->world.threads[i]);
    claim_stacks();
    claim_stale_memory(request->has_untracked_blocks);
    add_unclaimed(request->has_untracked_blocks ? ZP_ROOT_UNTRACKED_HEAP : ZP_ROOT_MAPPING);
    return roots;
}

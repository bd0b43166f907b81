/* Each thread walks the stack for a site's first copies. After those, a walk lets the probe count a
 * random number of copies by itself, and stands for them when the writer shares them out. */
#include "features/copies/copies.h"

#include "base/memory.h"
#include "base/settings.h"
#include "core/cells/cells.h"
#include "core/process/pause.h"
#include "core/record/names.h"
#include "core/record/paths.h"
#include "core/unwind/modules.h"
#include "core/unwind/stack.h"
#include "machine/probes.h"

#include <string.h>

/* Sites past the limit keep number 0, and all their copies are walked. */
#define SITE_LIMIT 32768
#define EXACT_WALKS 16384
#define SKIP_BITS 8

/* A site that is always walked has its counters in the second half, where its probe does not look.
 */
static zp_copy_counters *no_sites[2 * SITE_LIMIT];
static ZP_THREAD_LOCAL zp_copy_thread zp_copy_self = {.sites = no_sites};

/* It outlives a fork, as the numbers in the binaries do. */
static _Atomic uint32_t last_number;

static zp_copy_probes *_Atomic sleeping_probes;

/* The slot's array for zp_copy_self.sites, or NULL. */
static zp_thread_part sites_part;

static zp_copy_counters ***sites_of(const zp_thread *thread) {
    return zp_part_of(thread, sites_part);
}

bool zp_copies_start(void) {
    return zp_thread_add_part(&sites_part, sizeof(zp_copy_counters **));
}

static void connect_probes(zp_copy_probes *probes) {
    probes->thread_offset = (char *)&zp_copy_self - (char *)__builtin_thread_pointer();
}

void zp_copies_attach(zp_probe_table *table) {
    if (zp_settings.is_light) return;
    zp_copy_probes *probes = &table->copies;
    const zp_module *module = zp_module_at((uintptr_t)table);
    bool is_executable = module && module->record->flags & ZP_MODULE_EXECUTABLE;
    zp_copy_walk_prepare();
    probes->walk = zp_copy_walk;
    if (is_executable) sleeping_probes = probes;
    if (!is_executable || zp_pause_now != ZP_DORMANT) connect_probes(probes);
}

/* Sends the thread's next copy at every site down the slow path. It clears a word at a time, since
 * the thread may be reading them. */
static void forget_sites(zp_thread *thread) {
    zp_copy_counters *volatile *sites = *sites_of(thread);
    for (uint32_t number = 1; sites && number <= last_number && number < SITE_LIMIT; number++)
        for (uint32_t index = number; index < 2 * SITE_LIMIT; index += SITE_LIMIT)
            if (sites[index]) sites[index] = NULL;
}

void zp_copies_pause(bool is_paused) {
    for (uint32_t slot = 1; is_paused && slot <= zp_thread_slot_count(); slot++) {
        zp_thread *thread = zp_thread_in_slot(slot);
        if (zp_is_recording(thread)) forget_sites(thread);
    }
    if (sleeping_probes) connect_probes(sleeping_probes);
}

/* The slot's array may still lead to the counters of the thread that had it before. */
static bool take_sites(zp_thread *thread) {
    forget_sites(thread);
    if (!*sites_of(thread)) *sites_of(thread) = zp_memory_map(sizeof no_sites, ZP_WIPED_ON_FORK);
    if (!*sites_of(thread)) return false;
    zp_copy_self.sites = *sites_of(thread);
    return true;
}

static uint32_t settle_number(_Atomic uint32_t *number) {
    uint32_t none = 0, next = *number || last_number >= SITE_LIMIT ? SITE_LIMIT : ++last_number;
    if (next < SITE_LIMIT) atomic_compare_exchange_strong(number, &none, next);
    return *number;
}

static zp_cell_kind kind_of(const zp_copy_site *site) {
    return site->flags & ZP_COPY_CONSTRUCTOR ? ZP_CELL_CONSTRUCTOR_COPY : ZP_CELL_BYTEWISE_COPY;
}

static uint32_t index_of(const zp_copy_site *site, uint32_t number) {
    return site->flags & ZP_COPY_ALWAYS_WALK ? SITE_LIMIT + number : number;
}

static __attribute__((noinline)) zp_cell *open_site(zp_thread *thread, const zp_copy_site *site,
                                                    _Atomic uint32_t *number, uintptr_t address) {
    uint32_t type = *site->type ? zp_name_intern(site->type, strlen(site->type)) : 0;
    zp_cell key = {.path = zp_path_of_address(ZP_PATH_TRUNCATED, address),
                   .thread = thread->entry,
                   .kind = kind_of(site),
                   .detail = type | ZP_COPY_UNWALKED};
    zp_cell *cell = &zp_recording.cells[zp_cell_like(thread, &key)];
    uint32_t index = settle_number(number);
    if (index && (zp_copy_self.sites == *sites_of(thread) || take_sites(thread)))
        (*sites_of(thread))[index_of(site, index)] = &cell->copy;
    return cell;
}

/* The number is random so that it cannot fall in step with a loop in the program. */
static void grant_skips(zp_copy_counters *site, zp_copy_counters *path, uint64_t bytes) {
    uint64_t skips = 1 + (zp_mix(zp_mix(0, site->walks), site->counted.count) >> (64 - SKIP_BITS));
    path->weight.count += skips;
    path->weight.bytes += skips * bytes;
    atomic_signal_fence(memory_order_release);
    site->skips = (int32_t)skips;
}

static __attribute__((noinline)) void count_generally(const zp_copy_site *site, uint64_t bytes,
                                                      _Atomic uint32_t *number,
                                                      const uintptr_t *frame, uint64_t digest) {
    zp_thread *thread = zp_self;
    zp_copy_counters *known =
        zp_copy_self.sites[index_of(site, atomic_load_explicit(number, memory_order_relaxed))];
    zp_cell *unwalked = likely(known)
                            ? (zp_cell *)((char *)known - offsetof(zp_cell, copy))
                            : open_site(thread, site, number, zp_code_address(frame[1]) - 1);

    uint32_t cell = zp_cached_cell(thread, digest), type = unwalked->detail % ZP_COPY_UNWALKED;
    if (!cell) cell = zp_cell_for_new_stack(thread, digest, kind_of(site), type);
    zp_copy_counters *path = &zp_recording.cells[cell].copy;
    path->site = unwalked->path;
    zp_tally_add(&path->counted, bytes);

    if (unwalked->copy.skips < 0) unwalked->copy.skips = 0;
    bool may_skip = bytes < ZP_COPY_LARGE_BYTES && !(site->flags & ZP_COPY_ALWAYS_WALK) &&
                    unwalked->detail & ZP_COPY_UNWALKED;
    if (may_skip && ++unwalked->copy.walks >= EXACT_WALKS)
        grant_skips(&unwalked->copy, path, bytes);
}

/* Copies are not predicted. Template code makes them from ten times as many stacks as it allocates
 * from, too many for the processor's cache: the pipeline workload took a quarter longer that way.
 */
void zp_copy_count(const zp_copy_site *site, uint64_t bytes, _Atomic uint32_t *number,
                   const uintptr_t *frame) {
    zp_thread *thread = zp_thread_recording();
    if (!thread) return;
    /* The return address tells the site, so the seed need not. */
    uint64_t digest =
        zp_stack_digest(thread, frame, zp_cell_seed(thread, ZP_CELL_CONSTRUCTOR_COPY, 0));
    uint32_t cell = site->flags & ZP_COPY_ALWAYS_WALK ? zp_cached_cell(thread, digest) : 0;
    if (likely(cell))
        zp_tally_add(&zp_recording.cells[cell].copy.counted, bytes);
    else
        count_generally(site, bytes, number, frame, digest);
}

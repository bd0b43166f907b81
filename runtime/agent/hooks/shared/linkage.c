/* libzprof.so: it is preloaded, and linked so that its constructor runs before any other. */
#include "core/process/linkage.h"

#include "base/maps.h"
#include "base/text.h"
#include "core/process/process.h"
#include "core/process/thread.h"
#include "core/unwind/modules.h"
#include "core/unwind/rules.h"
#include "features/waits/waits.h"
#include "hooks/hook.h"
#include "hooks/shared/allocators.h"
#include "hooks/shared/libraries.h"
#include "hooks/shared/relays.h"
#include "libc/symbols.h"
#include "lifecycle/ending.h"
#include "lifecycle/start.h"

#include <link.h>

/* The linker defines these. */
ZP_INTERNAL const char __ehdr_start[], __etext[];
ZP_INTERNAL zp_next_function __start_zp_next[], __stop_zp_next[];

const zp_code_range zp_agent_code = {__ehdr_start, __etext};

void *zp_next_look_up(zp_next_function *next) {
    zp_symbol found = zp_symbol_find(next->name, ZP_AFTER_AGENT);
    next->is_libc = zp_after_prefix(found.binary, "libc.so") != NULL;
    next->function = found.address;
    return found.address;
}

static void look_up_all(void) {
    for (zp_next_function *next = __start_zp_next; next < __stop_zp_next; next++)
        zp_next_look_up(next);
}

zp_allocator_facts zp_linkage_start(void) {
    zp_symbols_bind_to_libc();
    look_up_all();
    return zp_allocator_hooks_start();
}

static bool take_agent_folder(const zp_region *region, void *path) {
    if (region->start != (uintptr_t)zp_agent_code.start) return true;
    zp_text_add_part(path, region->path, (size_t)(zp_base_name(region->path) - region->path));
    return false;
}

void zp_linkage_find_tool(char path[PATH_MAX]) {
    zp_text text = zp_text_in(path, PATH_MAX);
    zp_maps_visit(take_agent_folder, &text);
    zp_text_add(&text, "../bin/zprof");
}

/* Without --waits these hooks only jump on, and that alone adds a third to a free mutex. So the
 * binaries that are loaded go straight to libc, unless something else stands in for it. An agent
 * that is off keeps the lock's hook, where a later `zprof attach` will look for the calls. */
static void bypass_mutex_hooks(void) {
    static const char *const names[] = {"pthread_mutex_unlock", "pthread_mutex_lock"};
    for (size_t i = 0; i < (zp_process ? 2 : 1); i++) {
        zp_symbol next = zp_symbol_find(names[i], ZP_AFTER_AGENT);
        if (!zp_after_prefix(next.binary, "libc.so") ||
            zp_symbol_find(names[i], ZP_BEFORE_AGENT).address)
            continue;
        zp_symbol_redirect(names[i], ZP_BEFORE_AGENT, NULL, next.address);
        zp_symbol_redirect(names[i], ZP_AFTER_AGENT, NULL, next.address);
    }
}

/* The exit handler is registered before the loader's own, so it runs after every destructor. */
__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    if (zp_symbols_find_lateness()) return;
    zp_agent_start(environment);
    if (zp_process) zp_relays_cover_prefixed_allocators();
    if (!zp_waits_are_on) bypass_mutex_hooks();
    zp_ending_after_exit();
    zp_ending_after_quick_exit();
}

static int read_unload_count(struct dl_phdr_info *binary, size_t size, void *count) {
    (void)size;
    *(uint64_t *)count = binary->dlpi_subs;
    return 1;
}

ZP_HOOK(int, dlclose, (void *library)) {
    uint64_t before = 0, after = 0;
    if (library && zp_thread_recording()) zp_modules_keep_vanished(library);
    dl_iterate_phdr(read_unload_count, &before);
    int result = ZP_NEXT(dlclose)(library);
    dl_iterate_phdr(read_unload_count, &after);
    if (after == before) return result;
    look_up_all();
    zp_libraries_forget();
    zp_allocator_hooks_forget();
    if (zp_process_stage_now() == ZP_PROCESS_RECORDING) zp_rules_forget_unloaded();
    return result;
}

/* libzprof.a: a static program links it, with --wrap for each hook. */
#include "core/process/linkage.h"

#include "abi/launch.h"
#include "base/text.h"
#include "core/process/process.h"
#include "lifecycle/ending.h"
#include "lifecycle/start.h"

#include <malloc.h>

/* text.ld defines these. */
ZP_INTERNAL const char zp_text_start[], zp_text_end[];
extern const char tool_path[] __asm__(ZP_STATIC_TOOL_SYMBOL) __attribute__((weak));
/* Only glibc's allocator has this, and a weak reference does not pull that in. */
#pragma weak malloc_info

const zp_code_range zp_agent_code = {zp_text_start, zp_text_end};

/* Another allocator's operator new never calls malloc, and only the probes see it. */
zp_allocator_facts zp_linkage_start(void) {
    bool is_glibc = malloc_info != NULL;
    return (zp_allocator_facts){.is_glibc = is_glibc, .is_hidden = !is_glibc};
}

void zp_linkage_cover_hidden_allocator(void) {}

/* A static program has no references to patch. */
void zp_linkage_watch_unwinding(void) {}

void zp_linkage_find_tool(char path[PATH_MAX]) {
    zp_text text = zp_text_in(path, PATH_MAX);
    zp_text_add(&text, tool_path ? tool_path : "/usr/bin/zprof");
}

static void start(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    zp_agent_start(environment);
    zp_ending_after_quick_exit();
}

__attribute__((section(".preinit_array"), used)) static __typeof__(start) *const run_first = start;

/* A handler that is registered while the destructors run comes after them all. */
__attribute__((destructor)) static void end(void) {
    zp_ending_after_exit();
}

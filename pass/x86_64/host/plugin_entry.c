/* The entry point of zprof.so, for a compiler that runs on x86-64.
 *
 * LLVM's entry point returns a struct whose size varies with the version, so C cannot declare it.
 * On x86-64 such a function is given the struct's address, and returns that address. */
#include "host/loader.h"

typedef void *plugin_entry(void *info);
__attribute__((visibility("default"))) plugin_entry llvmGetPassPluginInfo;

void *llvmGetPassPluginInfo(void *info) {
    return ((plugin_entry *)zp_loader_find_entry())(info);
}

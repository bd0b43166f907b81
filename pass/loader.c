/* zprof.so: the one name that users give to any clang. It hands over to the zprof-<major>.so beside
 * it that was built for that compiler. */
#include "host.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

/* LLVM's entry point returns a struct whose size varies with the version. On x86-64 that is a
 * function which is given the struct's address and returns it. */
typedef void *plugin_entry(void *info);
__attribute__((visibility("default"))) plugin_entry llvmGetPassPluginInfo;

void *llvmGetPassPluginInfo(void *info) {
    unsigned major = zp_host_llvm_major();
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "zprof-%u.so", major);
    zp_host_sibling_path(name, path);

    void *plugin = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    plugin_entry *entry = plugin ? (plugin_entry *)dlsym(plugin, "llvmGetPassPluginInfo") : NULL;
    if (entry) return entry(info);

    if (major < 14 || major > 22)
        fprintf(stderr, "zprof: error: this compiler is not supported; use clang 14 to 22\n");
    else
        fprintf(stderr,
                "zprof: error: there is no plugin for clang %u (%s); "
                "install llvm-%u-dev and build zprof again\n",
                major, dlerror(), major);
    _exit(1);
}

/* Finds the plugin that fits the running compiler, or says how to get one. */
#include "loader.h"

#include "host.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

void *zp_loader_find_entry(void) {
    unsigned major = zp_host_llvm_major();
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "zprof-%u.so", major);
    zp_host_sibling_path(name, path);

    void *plugin = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *entry = plugin ? dlsym(plugin, "llvmGetPassPluginInfo") : NULL;
    if (entry) return entry;

    if (major < 14 || major > 22)
        fprintf(stderr, "zprof: error: this compiler is not supported; use clang 14 to 22\n");
    else
        fprintf(stderr,
                "zprof: error: there is no plugin for clang %u (%s); "
                "install llvm-%u-dev and build zprof again\n",
                major, dlerror(), major);
    _exit(1);
}

/* Finds the running compiler's version from the symbols that it exports. LLVM loads a plugin that
 * was built for another version without complaint and then crashes, so the plugin must check. */
#include "host.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned zp_host_llvm_major(void) {
    void (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(RTLD_DEFAULT, "LLVMGetVersion");
    if (get_version) {
        unsigned major, minor, patch;
        get_version(&major, &minor, &patch);
        return major;
    }
    /* That function came with 16. Earlier versions are told by what each added. */
    if (dlsym(RTLD_DEFAULT, "LLVMPointerTypeInContext")) return 15;
    return dlsym(RTLD_DEFAULT, "LLVMAddAlias2") ? 14 : 13;
}

void zp_host_require_llvm(unsigned major) {
    unsigned actual = zp_host_llvm_major();
    if (actual == major) return;
    fprintf(stderr,
            "zprof: error: this plugin was built for clang %u, but the compiler is clang %u; "
            "use zprof.so, which picks the right one\n",
            major, actual);
    _exit(1);
}

void zp_host_sibling_path(const char *name, char path[PATH_MAX]) {
    Dl_info plugin;
    if (!dladdr((void *)zp_host_sibling_path, &plugin) || !realpath(plugin.dli_fname, path))
        path[0] = '\0';
    const char *slash = strrchr(path, '/');
    size_t folder_length = slash ? (size_t)(slash + 1 - path) : 0;
    snprintf(path + folder_length, PATH_MAX - folder_length, "%s", name);
}

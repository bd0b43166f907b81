/* A library keeps its names, the static ones too, however its file goes away.
 * routes: plugin cc preload
 * library: codec
 * expect: total("allocs", "main", "removed_at_once", "codec", "decodes") == 300
 * expect: total("allocs", "main", "removed_after_use", "codec", "decodes") == 600
 * expect: total("allocs", "main", "removed_after_closing", "codec", "decodes") == 300
 * expect: total("allocs", "main", "from_memory", "codec", "decodes") == 300
 */
#include "case.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#ifdef LIBRARY
FRAME static void decodes(void) { CHURN(300, 16); }

FRAME void LIBRARY(void) { decodes(); }
#else
static void *unpack(int to, const char *path) {
    REQUIRE(sendfile(to, open("libcodec.so", O_RDONLY), NULL, 1 << 24) > 0);
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library && close(to) == 0);
    return library;
}

INLINE void use(void *library) { ((void (*)(void))dlsym(library, "codec"))(); }

FRAME void removed_at_once(void) {
    char path[] = "./unpacked-XXXXXX";
    void *library = unpack(mkstemp(path), path);
    unlink(path), use(library);
}

FRAME void removed_after_use(void) {
    char path[] = "./unpacked-XXXXXX";
    void *library = unpack(mkstemp(path), path);
    use(library), unlink(path), use(library);
}

FRAME void removed_after_closing(void) {
    char path[] = "/tmp/unpacked-XXXXXX";
    void *library = unpack(mkstemp(path), path);
    use(library), dlclose(library), unlink(path);
}

FRAME void from_memory(void) {
    char path[40];
    int fd = memfd_create("codec", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    use(unpack(fd, path));
}

int main(void) { removed_at_once(), removed_after_use(), removed_after_closing(), from_memory(); }
#endif

/* The program's own mappings are counted by path and kind, apart from the heap, through each way of
 * changing them.
 * routes: plugin cc preload
 * expect: [total("mapped-bytes", name) / 2**20 for name in
 *     "keeps trims grows is_covered covers shrinks hands_over fails allocates calls_bare".split()]
 *     == [10, 6, 4, 5, 3, 1, 0, 1, 0, 2]
 * expect: total("mapped-bytes", "moves_break") == 3000
 * expect: total("mapped-bytes", "reads") == measured("page")
 * expect: total("mapped-bytes", "reserves") == 2**40
 * expect: [report()["mappings"][f"{kind}_bytes"] for kind in ("file", "reserved")]
 *     == [measured("page"), 2**40 - 3 * 2**20]
 * expect: total("mapped-bytes", "scatters") == 10_000 * measured("page")
 * expect: total("allocs", "keeps") == 0
 */
#include "case.h"
#include <sys/mman.h>

#define MB (1L << 20)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define MAP(bytes) (char *)mmap(NULL, bytes, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0)
#include <sys/syscall.h>

static char *handed;

FRAME void keeps(void) {
    TIMES(10) *MAP(MB) = 1;
}

FRAME void trims(void) { munmap(MAP(8 * MB) + 3 * MB, 2 * MB); }

FRAME void grows(void) { REQUIRE(mremap(MAP(MB), MB, 4 * MB, MREMAP_MAYMOVE) != MAP_FAILED); }

FRAME void shrinks(void) { REQUIRE(mremap(MAP(9 * MB), 9 * MB, MB, 0) != MAP_FAILED); }

FRAME char *is_covered(void) { return MAP(8 * MB); }

FRAME void covers(char *old) { mmap(old + MB, 3 * MB, PROT_READ, ANONYMOUS | MAP_FIXED, -1, 0); }

FRAME void hands_over(void) { handed = MAP(MB); }

FRAME void *takes_over(void *unused) { return munmap(handed, MB), unused; }

FRAME void allocates(void) { KEEP((char *)malloc(64 * MB)); }

FRAME void moves_break(void) { sbrk(5000), sbrk(-2000); }

FRAME void fails(void) {
    char *start = MAP(MB);
    REQUIRE(munmap(start + 1, 8192) != 0 && mremap(start, MB, 0, 0) == MAP_FAILED);
    REQUIRE(MAP(1L << 60) == MAP_FAILED);
}

FRAME void calls_bare(void) {
    syscall(SYS_munmap, syscall(SYS_mmap, 0, 3 * MB, PROT_READ, ANONYMOUS, -1, 0), MB);
}

FRAME void reads(void) { mmap(NULL, 10, PROT_READ, MAP_PRIVATE, open("/bin/sh", O_RDONLY), 0); }

FRAME void reserves(void) {
    char *start = mmap(NULL, MB * MB, PROT_NONE, ANONYMOUS, -1, 0);
    mprotect(start + MB, 4 * MB, PROT_READ | PROT_WRITE);
    mprotect(start + 2 * MB, MB, PROT_NONE);
}

FRAME void scatters(void) {
    long page = getpagesize();
    char *start = MAP(20000 * page);
    TIMES(10000) munmap(start + i * 7919 % 10000 * 2 * page, page);
}

int main(void) {
    keeps(), trims(), grows(), shrinks(), covers(is_covered()), hands_over();
    IN_THREAD(takes_over);
    fails(), calls_bare(), allocates(), moves_break(), reads(), reserves(), scatters();
    NOTE(page, getpagesize());
}

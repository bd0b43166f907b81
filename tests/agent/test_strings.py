"""The agent's own string functions agree with libc's, and read nothing past a page's end."""

import platform

from harness import ROOT, output_of

AGENT = ROOT / "runtime/agent"
RENAMED = "memcpy memmove memset memcmp memchr strchrnul strlen strnlen strchr strrchr strncmp"

PROGRAM = """
#include "case.h"
#include <sys/mman.h>
__typeof__(memcpy) own_memcpy, own_memmove;
__typeof__(memchr) own_memchr;
__typeof__(strchr) own_strchr;
__typeof__(strlen) own_strlen;
int main(void) {
    char *end = (char *)mmap(0, 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
    mprotect(end, 4096, PROT_NONE);
    TIMES(100) end[-2 - i] = (char)(200 + i % 37);
    for (size_t size = 0; size < 80; size++) TIMES(20) {
        char *text = end - 1 - size - i, ours[128] = "", theirs[128] = "", wanted = (char)(200 + i);
        REQUIRE(own_memchr(text, wanted, size) == memchr(text, wanted, size));
        REQUIRE(own_strchr(text, wanted) == strchr(text, wanted) && own_strlen(text) == size + i);
        own_memcpy(ours + i, text, size), memcpy(theirs + i, text, size);
        own_memmove(ours + 5, ours + i, size), memmove(theirs + 5, theirs + i, size);
        REQUIRE(memcmp(ours, theirs, sizeof ours) == 0);
    }
    puts("same");
}
"""


def test_they_agree_with_libc(folder):
    (folder / "check.c").write_text(PROGRAM)
    renames = [f"-D{name}=own_{name}" for name in f"{RENAMED} strcmp strstr".split()]
    sources = [AGENT / "base/strings.c", AGENT / f"arch/{platform.machine()}/strings.c"]
    compile_only = ["gcc", "-O2", "-ffreestanding", "-r", "-nostdlib", *renames]
    output_of([*compile_only, *sources, "-o", "strings.o"], folder)
    output_of(["gcc", "-D_GNU_SOURCE", f"-I{ROOT}/tests/programs", "check.c", "strings.o"], folder)
    assert output_of(["./a.out"], folder) == "same\n"

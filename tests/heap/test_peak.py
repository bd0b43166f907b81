"""The snapshot that --heap takes by itself near the largest heap."""

import pytest
from harness import ROOT, build, output_of
from harness.served import served

SOURCE = """
struct node { struct node *next; char text[1000]; } *volatile list;
char *buffer;
FRAME void *grows(void *unused) {
    TIMES(5000) { struct node *added = malloc(sizeof *added); added->next = list, list = added; }
    return unused;
}
FRAME void empties(void) {
    for (struct node *next; list; list = next) next = list->next, free(list);
}
int main(int argc, char **argv) {
    char way = argv[1][0];
    if (way == 'b') {
        *KEEP(&buffer) = malloc(50 << 20);
        free(*KEEP(&buffer));
    }
    if (way == 't') IN_THREAD(grows); else grows(NULL);
    if (way == 'k') raise(SIGKILL);
    if (way != 's') empties();
    REQUIRE(wait(NULL) == -1);
}
"""


@pytest.mark.parametrize(
    "way, flags, holder",
    [
        ("frees", ["-static"], "list"),
        ("frees", ["-ljemalloc"], "list"),
        ("thread", [], "list"),
        ("stays", [], "list"),
        ("killed", [], "list"),
        ("block", [], "buffer"),
    ],
)
def test_it_names_the_holder(folder, way, flags, holder):
    profile = build(folder, SOURCE, "cc", flags=flags).profile(way, env={"ZPROF_HEAP": 1})
    report = profile.report("--snapshot", "peak")
    heap = report["heap"]
    assert heap["bytes"] >= 0.8 * report["allocations"]["peak_bytes"]
    assert holder in heap["roots"][0]["name"] and holder in profile.view("--heap")
    # The one at exit serves where it is as large, and only that one counts for leaks.
    assert heap["title"] == ("exit" if way == "stays" else "peak")
    assert (profile.report()["allocations"]["leaked_bytes"] is None) == (way == "killed")


@pytest.mark.parametrize("blocks", [20, 24, 29, 150])
def test_a_small_heap_has_one_too(folder, blocks):
    profile = build(folder, SOURCE.replace("5000", str(blocks)), "cc").profile(
        "frees", env={"ZPROF_HEAP": 1}
    )
    report = profile.report("--snapshot", "peak")
    assert report["heap"]["bytes"] >= 0.8 * report["allocations"]["peak_bytes"]
    assert "list" in report["heap"]["roots"][0]["name"]


def test_the_page_shows_the_peak_and_the_mappings(folder):
    source = """#include <string.h>
    #include <sys/mman.h>
    char *volatile cache;
    FRAME void loses(void) { KEEP((char *)malloc(16)); }
    int main(void) {
        puts("in the buffer of stdout"), loses();
        int flags = MAP_PRIVATE | MAP_ANONYMOUS;
        memset(mmap(NULL, 40 << 20, PROT_READ | PROT_WRITE, flags, -1, 0), 1, 40 << 20);
        cache = malloc(1 << 20), free(cache);
    }"""
    build(folder, source).profile(env={"ZPROF_HEAP": 1})
    with served("app.ecoprof", cwd=folder) as url:
        output_of(["node", ROOT / "tests/consumers/page/peak.js", url], folder)
